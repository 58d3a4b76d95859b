"""A run to report on, with `text` wherever a site or a user supplies the words."""

from hwcrawl.outcome import Missing, Status, Summary
from hwcrawl.report.contents import FieldNote, QueryNote, SiteReport
from hwcrawl.report.page import ReportEntry


def entry(text="origin"):
    summary = Summary(
        f"https://example.org/{text}",
        Status.EXHAUSTED,
        f"Two values of {text} hold more matches than the site lists.",
        8790,
        412,
        (0.9952, 0.9999),
        (Missing(f"{text}=JFK", f"More than 200 tie on {text}.", 42), Missing(text, "Timed out.")),
    )
    account = SiteReport(
        facts={"Form": f"GET /{text}", "Cap": "200"},
        fields=[FieldNote(text, text.title(), "choice", f"Filters the column {text}.")],
        samples=[{text: text, "Flight": str(n), "_id": f"r{n}"} for n in range(20)],
        queries=[QueryNote(f"{text}={n}", 8, n * 37 % 200, 200, n % 7 == 0) for n in range(90)],
        page_size=25,
    )
    return ReportEntry(summary, account, [(0, 0), (30, 100), (300, 7000), (412, 8790)])
