"""The `site` file: a user's corrections to what hwcrawl would guess."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from w3lib.encoding import resolve_encoding

from hwcrawl.addresses import read_text
from hwcrawl.forms import Role
from hwcrawl.outcome import UsageError
from hwcrawl.results import Layout, check_selectors
from hwcrawl.results.arrays import PREFIX
from hwcrawl.site import host_of

FORMAT = 1
_TEXTS = {"*": str}
_SHAPE: dict[str, Any] = {
    "version": int,
    "encoding": str,
    "form": {"index": int, "button": str},
    "fields": {"*": {"role": tuple(role.name.lower() for role in Role), "sample": str}},
    "results": {"record": str, "link": str, "count": str, "next": str, "columns": _TEXTS},
    "cookies": _TEXTS,
    "headers": _TEXTS,
}
_KINDS = {int: "a whole number", str: "text in quotes"}


@dataclass(frozen=True)
class SiteFile:
    """Whatever is left out is still learned."""

    encoding: str | None = None
    """Python's name for the site's character encoding."""
    form: int | None = None
    button: str | None = None
    roles: Mapping[str, Role] = field(default_factory=dict)
    samples: Mapping[str, str] = field(default_factory=dict)
    results: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def with_cookies(self, cookies: Mapping[str, str]) -> SiteFile:
        """These cookies too. One of the same name that the file gives comes later, and wins."""
        pairs = [f"{name}={value}" for name, value in cookies.items()]
        others = {name: value for name, value in self.headers.items() if name.lower() != "cookie"}
        pairs += [value for name, value in self.headers.items() if name not in others]
        return replace(self, headers=others | {"Cookie": "; ".join(pairs)}) if pairs else self

    def check_fit(self, layout: Layout) -> None:
        """Refuse selectors where the results are data, in which they could find nothing."""
        if not layout.record.startswith(PREFIX):
            return
        columns = self.results.get("columns", {})
        idle = [key for key in ("link", "count", "next") if self.results.get(key)]
        idle += [f"columns.{name}" for name, selector in columns.items() if selector]
        if not self.results.get("record", PREFIX).startswith(PREFIX):
            idle.append("record")
        if idle:
            raise UsageError(
                f"The site file's results.{idle[0]} can have no effect: these results are data, "
                f'not HTML. Remove it. Here, record takes a path such as "{layout.record}", and a '
                'column can only be dropped, with "".'
            )

    def check_private_to(self, urls: Sequence[str]) -> None:
        if self.headers and len(set(map(host_of, urls))) > 1:
            raise UsageError("The site file holds cookies or headers, so it serves one host only")


class _Fault(Exception):
    def __init__(self, keys: Sequence[str], cause: str) -> None:
        super().__init__(f"{'.'.join(keys)} {cause}")
        self.keys = keys


def read_site_file(path: Path) -> SiteFile:
    text = read_text(path)
    try:
        data = tomllib.loads(text)
        if isinstance(data.get("version"), int) and data["version"] > FORMAT:
            raise _Fault(["version"], "is newer than this hwcrawl; upgrade it")
        _check(data, _SHAPE, [])
        _check_selectors(data.get("results", {}))
        encoding = _codec(data["encoding"]) if "encoding" in data else None
    except tomllib.TOMLDecodeError as problem:
        raise UsageError(f"{path} is not valid TOML: {problem}") from None
    except _Fault as fault:
        raise UsageError(f"{path}, line {_line_of(fault.keys, text)}: {fault}") from None
    fields, headers = data.get("fields", {}), data.get("headers", {})
    if cookies := data.get("cookies"):
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    return SiteFile(
        encoding=encoding,
        form=data.get("form", {}).get("index"),
        button=" ".join(data.get("form", {}).get("button", "").split()) or None,
        roles={name: Role[f["role"].upper()] for name, f in fields.items() if "role" in f},
        samples={name: f["sample"] for name, f in fields.items() if "sample" in f},
        results=data.get("results", {}),
        headers=headers,
    )


def _check(value: object, shape: Any, keys: list[str]) -> None:
    """Messages name keys and never values, which may be secrets."""
    if isinstance(shape, tuple):
        if str(value).lower() not in shape:
            raise _Fault(keys, f"must be one of: {', '.join(shape)}")
    elif not isinstance(shape, dict):
        if type(value) is not shape:
            raise _Fault(keys, f"must be {_KINDS[shape]}")
        if keys[0] in ("cookies", "headers") and not f"{keys[-1]}{value}".isprintable():
            raise _Fault(keys, "must be one line of text")
    elif not isinstance(value, dict):
        raise _Fault(keys, f"must be a table, as in [{'.'.join(keys)}]")
    else:
        for key, inner in value.items():
            if key not in shape and "*" not in shape:
                raise _Fault([*keys, key], f"is not known; use one of: {', '.join(shape)}")
            _check(inner, shape.get(key) or shape["*"], [*keys, key])


def _codec(label: str) -> str:
    codec = resolve_encoding(label)
    if codec is None or codec.startswith(("replacement", "utf-16", "x-user")):
        raise _Fault(["encoding"], 'is not one that forms are sent in; write it as "windows-1252"')
    return codec


def _check_selectors(results: Mapping[str, Any]) -> None:
    singles = [([key], {key: text}) for key, text in results.items() if key != "columns"]
    columns = results.get("columns", {}).items()
    singles += [(["columns", name], {"columns": {name: text}}) for name, text in columns if text]
    for keys, single in singles:
        try:
            check_selectors(single)
        except UsageError as error:
            raise _Fault(["results", *keys], str(error).removeprefix(f"{keys[-1]}: ")) from None


def _line_of(keys: Sequence[str], text: str) -> int:
    position = 0
    for key in keys:
        named = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(key)}[\"']?\s*[=.\]]", re.MULTILINE)
        if found := named.search(text, position):
            position = found.start()
    return text.count("\n", 0, position) + 1
