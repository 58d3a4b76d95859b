// Serves a Web Forms application on loopback: Host.exe FOLDER PORT. It must lie in FOLDER/bin.
// Mono's own server, xsp4, does not start on Debian 12.
using System;
using System.Net;
using System.Threading;
using System.Web;
using System.Web.Hosting;

public class Host : MarshalByRefObject {
    static void Main(string[] words) {
        ((Host)ApplicationHost.CreateApplicationHost(typeof(Host), "/", words[0])).Serve(words[1]);
    }

    public void Serve(string port) {
        var listener = new HttpListener();
        listener.Prefixes.Add("http://127.0.0.1:" + port + "/");
        listener.Start();
        Console.WriteLine("ready");
        while (true) {
            var exchange = new Exchange(listener.GetContext());
            ThreadPool.QueueUserWorkItem(_ => HttpRuntime.ProcessRequest(exchange));
        }
    }
}

class Exchange : SimpleWorkerRequest {
    readonly HttpListenerRequest request;
    readonly HttpListenerResponse response;

    public Exchange(HttpListenerContext context)
        : base(context.Request.Url.AbsolutePath.Substring(1), context.Request.Url.Query.TrimStart('?'), null) {
        request = context.Request;
        response = context.Response;
    }

    public override string GetHttpVerbName() { return request.HttpMethod; }
    public override int GetLocalPort() { return request.Url.Port; }
    public override string GetKnownRequestHeader(int index) { return request.Headers[GetKnownRequestHeaderName(index)]; }
    public override int ReadEntityBody(byte[] buffer, int size) { return request.InputStream.Read(buffer, 0, size); }
    public override void SendStatus(int code, string text) { response.StatusCode = code; }
    public override void SendKnownResponseHeader(int index, string value) { SendUnknownResponseHeader(GetKnownResponseHeaderName(index), value); }
    public override void SendResponseFromMemory(byte[] data, int length) { response.OutputStream.Write(data, 0, length); }
    public override void EndOfRequest() { response.Close(); }

    public override void SendUnknownResponseHeader(string name, string value) {
        if (name == "Content-Length") response.ContentLength64 = long.Parse(value);
        else response.AppendHeader(name, value);
    }
}
