using System;
using System.IO;
using System.Linq;
using System.Web;

public class Case {
    public string Number { get; set; }
    public string Party { get; set; }
    public string State { get; set; }
    public string County { get; set; }
    public string Town { get; set; }
}

// The tests write cases.tsv, and read changes.log.
public static class Register {
    static readonly string Data = Path.Combine(HttpRuntime.AppDomainAppPath, "..");

    public static readonly Case[] Cases = File.ReadAllLines(Path.Combine(Data, "cases.tsv"))
        .Select(line => line.Split('\t'))
        .Select(c => new Case { Number = c[0], Party = c[1], State = c[2], County = c[3], Town = c[4] })
        .ToArray();

    // A page's address chooses its behaviour, as in Grid.aspx?cap=40&count=1.
    public static int Option(string name, int usual = 0) {
        string given = HttpContext.Current.Request.QueryString[name];
        return given == null ? usual : int.Parse(given);
    }

    public static Case[] Matches(string[] asked) {
        return Cases.Where(c => c.Party.StartsWith(asked[0], StringComparison.OrdinalIgnoreCase)
            && (asked[1] == "" || asked[1] == c.State)
            && (asked[2] == "" || asked[2] == c.County)
            && (asked[3] == "" || asked[3] == c.Town)).ToArray();
    }

    public static Case[] Listed(string[] asked) {
        return Matches(asked).Take(Option("cap", int.MaxValue)).ToArray();
    }

    public static string Summary(string[] asked) {
        int count = Matches(asked).Length;
        return count == 0 ? "No cases found." : Option("count", 1) == 1 ? count + " cases found" : "";
    }

    public static void NoteChange(string what) {
        File.AppendAllText(Path.Combine(Data, "changes.log"), what + "\n");
    }
}
