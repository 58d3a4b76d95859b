"""Check `hwcrawl.form_request` against submissions recorded from a browser.

    python -m benchmarks.form_cases CASES.json

Each case has a page (`url`, `content_type`, `html`, `encoding`), a `form`, its `values` and the
`expected` request. Exits 1 if any differs.
"""

import argparse
import json
import sys
from email import message_from_bytes
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse

import hwcrawl


def describe(request: Request) -> dict[str, Any]:
    """A request in the shape of a case's `expected`."""
    header = request.headers.get("Content-Type") or b""
    content_type = header.decode().partition(";")[0] or None
    sent = {"method": request.method, "url": request.url, "content_type": content_type}
    if content_type != "multipart/form-data":
        return sent | {"body": request.body.decode()}
    parts = []
    for part in message_from_bytes(b"Content-Type: %s\r\n\r\n%s" % (header, request.body)).walk():
        if isinstance(value := part.get_payload(decode=True), bytes):
            name = part.get_param("name", header="content-disposition")
            file = {"filename": part.get_filename(), "content_type": part.get_content_type()}
            is_file = part.get_filename() is not None
            parts.append({"name": name, "value": value.decode(), **(file if is_file else {})})
    return sent | {"parts": parts}


def submit(case: dict[str, Any]) -> Request:
    body = case["html"].encode(case["encoding"])
    page = HtmlResponse(case["url"], body=body, headers={"Content-Type": case["content_type"]})
    return hwcrawl.form_request(page, case["values"], form=case["form"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = json.loads(parser.parse_args().cases.read_text("utf-8"))
    matches = 0
    for case in cases:
        sent = describe(submit(case))
        if sent == case["expected"]:
            matches += 1
        else:
            print(f"{case['name']}\n  expected {case['expected']}\n  sent     {sent}")
    print(f"{matches} of {len(cases)} submissions match the browser's")
    return 0 if cases and matches == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
