"""Submit generated forms with Chromium and with hwcrawl, and compare the requests.

    python -m benchmarks.form_browser [--forms 500] [--seed 0]

Needs `chromium` on PATH. The pages are served on 127.0.0.1. Exits 1 if any request differs.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scrapy.http import HtmlResponse

import hwcrawl
from tests.forms.pages import random_form

# Loads each page in turn and presses its first form's default button.
DRIVER = """<!DOCTYPE html><iframe></iframe><script>(async () => {
  const frame = document.querySelector("iframe");
  const loaded = () => new Promise(done => { frame.onload = done; setTimeout(done, 3000); });
  for (let n = 0; n < %d; n++) {
    frame.src = `/${n}/page?show`;
    await loaded();
    const page = frame.contentDocument, form = page.forms[0];
    const button = [...page.querySelectorAll("input, button")].find(
      control => control.form === form && ["submit", "image"].includes(control.type));
    if (!form || button?.matches(":disabled")) continue;
    form.noValidate = true;
    await fetch(`/${n}/ready`);
    button ? button.click() : form.submit();
    await loaded();
  }
  fetch("/0/done");
})()</script>"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --no-proxy-server"""

Submission = tuple[str, str, bytes]


def comparable(method: str, path: str, body: bytes) -> Submission:
    return method, path.removesuffix("?"), re.sub(rb"-{6}\w+", b"--boundary", body)


class Recorder(ThreadingHTTPServer):
    def __init__(self, pages: list[tuple[bytes, str]]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = pages
        self.ready: int | None = None
        self.submissions: dict[int, Submission] = {}
        self.done = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: Recorder

    def answer(self) -> None:
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        number, _, name = self.path[1:].partition("/")
        reply, charset = b"", "utf-8"
        if not number.isdigit():
            reply = (DRIVER % len(server.pages)).encode() if self.path == "/" else b""
        elif name == "ready":
            server.ready = int(number)
        elif name == "done":
            server.done.set()
        elif server.ready == int(number):
            server.submissions[int(number)] = comparable(self.command, self.path, body)
        else:
            reply, charset = server.pages[int(number)]
        self.send_response(200)
        self.send_header("Content-Type", f"text/html; charset={charset}")
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = answer

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet."""


def record(server: Recorder, origin: str) -> None:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *FLAGS.split(), f"--user-data-dir={profile}", f"{origin}/"]
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            server.done.wait(30 + len(server.pages))
            browser.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forms", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    charsets = rng.choices(("utf-8", "windows-1252", "shift_jis"), (3, 1, 1), k=arguments.forms)
    pages = [
        (f"<!DOCTYPE html>{random_form(rng)}".encode(charset, "xmlcharrefreplace"), charset)
        for charset in charsets
    ]
    server = Recorder(pages)
    origin = f"http://127.0.0.1:{server.server_port}"
    record(server, origin)
    matches = 0
    for number, expected in server.submissions.items():
        body, charset = pages[number]
        response = HtmlResponse(f"{origin}/{number}/page?show", body=body, encoding=charset)
        request = hwcrawl.form_request(response)
        ours = comparable(request.method, request.url.removeprefix(origin), request.body)
        matches += ours == expected
        if ours != expected:
            print(f"{response.text!r}\n  Chromium {expected}\n  hwcrawl  {ours}")
    print(f"{matches} of {len(server.submissions)} submissions match Chromium's")
    return 0 if 0 < matches == len(server.submissions) else 1


if __name__ == "__main__":
    sys.exit(main())
