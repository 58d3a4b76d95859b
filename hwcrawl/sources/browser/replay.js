// For Splash: answers XMLHttpRequest and fetch from `hwcrawlReplies`, and notes the calls that have
// no reply yet in `hwcrawlCalls`. A call is known by its turn, since its address may hold the time.
var hwcrawlCalls = {}, hwcrawlStep = 0;

function hwcrawlCookie() {
  try { return document.cookie; } catch (error) { return ""; }  // A page that is being left has none.
}

function hwcrawlIsFrame(url) {
  return Array.prototype.some.call(document.querySelectorAll("iframe, frame"), function (frame) {
    return frame.src.split("#")[0] === url.split("#")[0];
  });
}

(function () {
  "use strict";
  var turns = {};

  function call(method, address, headers, body, done) {
    var link = document.createElement("a");
    link.href = address;
    var source = hwcrawlStep + " " + link.href.split("?")[0];
    var key = source + " " + (turns[source] = (turns[source] || 0) + 1);
    if (key in hwcrawlReplies) {
      setTimeout(function () { done(hwcrawlReplies[key]); }, 0);
    } else {
      if (link.host === location.host) headers.cookie = hwcrawlCookie();
      hwcrawlCalls[key] = {url: link.href, method: method.toUpperCase(), headers: headers, body: String(body || "")};
    }
  }

  function Replayed() {
    var self = this, events = document.createDocumentFragment(), headers = {}, target, type = "";

    function fire(name) {
      var event = document.createEvent("Event");
      event.initEvent(name, false, false);
      if (self["on" + name]) self["on" + name](event);
      events.dispatchEvent(event);
    }

    function finish(reply) {
      type = reply ? reply.type : "";
      self.readyState = 4;
      self.status = reply ? reply.status : 0;
      self.responseText = reply ? reply.text : "";
      self.response = reply && self.responseType === "json" ? JSON.parse(reply.text) : self.responseText;
      ["readystatechange", reply ? "load" : "error", "loadend"].forEach(fire);
    }

    self.readyState = 0;
    self.withCredentials = false;
    self.onloadend = self.onabort = null;
    self.open = function (method, address) { target = [method, address]; self.readyState = 1; };
    self.setRequestHeader = function (name, value) { headers[name] = String(value); };
    self.send = function (body) { call(target[0], target[1], headers, body, finish); };
    self.abort = self.overrideMimeType = function () {};
    self.addEventListener = function (name, listener) { events.addEventListener(name, listener.bind(self)); };
    self.getResponseHeader = function (name) { return /^content-type$/i.test(name) ? type : null; };
    self.getAllResponseHeaders = function () { return "content-type: " + type + "\r\n"; };
  }
  Replayed.DONE = Replayed.prototype.DONE = 4;
  window.XMLHttpRequest = Replayed;
  window.WebSocket = window.EventSource = undefined;

  window.fetch = function (address, options) {
    options = options || {};
    return new Promise(function (resolve, reject) {
      call(options.method || "GET", address, options.headers || {}, options.body, function (reply) {
        if (!reply) return reject(new TypeError("Failed to fetch"));
        resolve({
          ok: reply.status < 300,
          status: reply.status,
          text: function () { return Promise.resolve(reply.text); },
          json: function () { return Promise.resolve(reply.text).then(JSON.parse); }
        });
      });
    });
  };
})();
