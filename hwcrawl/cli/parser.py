"""The command line's grammar and help, built from the table of spider arguments."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from hwcrawl.addresses import masked
from hwcrawl.arguments import SPIDERS, Argument, gather, yes_or_no
from hwcrawl.feeds import SETTINGS
from hwcrawl.outcome import UsageError

DESCRIPTION = """\
Give hwcrawl the address of a search form. It returns the database behind the
form, in few requests, and says truthfully how much of it that is."""
EPILOG = """\
examples:
  hwcrawl demo
  hwcrawl harvest https://example.org/search -O records.csv
  hwcrawl harvest https://example.org/search --where year=2024 --details
  hwcrawl harvest --urls sites.txt -O 'records/%%(source)s.csv'

It obeys robots.txt and sends a site one request a second at most. After Ctrl-C
or a spent budget, the same command goes on where it stopped.

exit status:
  0  done, or stopped by its budget    2  a wrong argument
  1  a site was blocked or failed    130  interrupted

`%(prog)s COMMAND --help` lists a command's options."""
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
FIXED_IN_DEMO = (
    "url",
    "urls",
    "curl",
    "state",
    "site",
    "cookies",
    "render",
    "allow",
    "fresh",
    "max_age",
    "consent",
)
SWITCHES = {f"--{a.name}" for s in SPIDERS.values() for a in s.arguments if a.parse is yes_or_no}


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, and takes no abbreviations."""

    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=formatter, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)

    def refuse(self, word: str) -> NoReturn:
        known = [action.option_strings[-1] for action in self._actions if action.option_strings]
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(word, known, 1))
        self.error(f"Unexpected {masked(word)!r}.{hint} `{self.prog}` takes: {', '.join(known)}")


class SpiderArgument(argparse.Action):
    """Gathers `--name value` into `arguments`, as `scrapy crawl` does with `-a name=value`."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        if value is not None:
            options.arguments = gather([*options.arguments.items(), (self.dest, value)])


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The options, with `run` naming the function that carries them out."""
    parser = Parser(prog="hwcrawl", description=DESCRIPTION, epilog=EPILOG)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")

    def command(name: str, summary: str, run: str) -> Parser:
        added = commands.add_parser(name, help=summary, description=f"{summary}.")
        added.set_defaults(run=f"hwcrawl.cli.{run}", arguments={})
        return added

    for name, spider in SPIDERS.items():
        crawl = command(name, spider.summary, "run:spider")
        crawl.usage = "%(prog)s URL [-O FILE] [options]"
        _add_crawl_options(crawl, spider.arguments)
    demo = command("demo", "Harvest a bundled local site into demo.csv", "run:demo")
    _add_crawl_options(
        demo, (a for a in SPIDERS["harvest"].arguments if a.name not in FIXED_IN_DEMO)
    )
    _add_dispatch_options(
        command("dispatch", "Spread a file of addresses over scrapyd nodes", "dispatch:dispatch")
    )
    learn = command("learn", "Learn qprober's probe files from labelled documents", "topics:learn")
    learn.add_argument(
        "documents", type=Path, metavar="DOCUMENTS", help="text files, in a folder per category"
    )
    learn.add_argument("probes", type=Path, metavar="PROBES", help="a new folder for the probes")
    select = command("select", "Rank summarised databases for a query (CORI)", "topics:select")
    select.add_argument("query", metavar="QUERY", help="a few words, in quotes")
    select.add_argument(
        "folders", type=Path, nargs="+", metavar="FOLDER", help="report or state folders"
    )

    if words and not words[0].startswith("-") and words[0] not in commands.choices:
        choices = ", ".join(commands.choices)
        parser.error(f"There is no command {masked(words[0])!r}. Use one of: {choices}")
    options, rest = parser.parse_known_args(list(_unambiguous(words or ["--help"])))
    if rest or not options.command:
        commands.choices.get(options.command, parser).refuse((rest or words)[0])
    return options


def _add_crawl_options(parser: Parser, arguments: Iterable[Argument]) -> None:
    feeds = parser.add_mutually_exclusive_group()
    feeds.add_argument(
        "-O",
        dest="overwrite",
        action="append",
        metavar="FILE",
        help="write the items to FILE: .csv, .xlsx, .json, .jsonl, .sqlite or .parquet, "
        "or -:csv for standard output; %%(source)s in the name gives each site its own file",
    )
    feeds.add_argument(
        "-o", dest="append", action="append", metavar="FILE", help="add the items that FILE lacks"
    )
    for argument in arguments:
        flag, text = f"--{argument.name}", argument.help.replace("%", "%%")
        if argument.name == "url":
            parser.add_argument("url", nargs="?", metavar="URL", action=SpiderArgument, help=text)
            text = argparse.SUPPRESS
        metavar = "[false]" if flag in SWITCHES else argument.metavar
        parser.add_argument(flag, metavar=metavar, action=SpiderArgument, help=text)
    _add_pairs(parser, "-s", "settings", "a Scrapy setting, such as DOWNLOAD_DELAY=5")
    parser.add_argument(
        "-L",
        dest="log_level",
        type=str.upper,
        choices=LOG_LEVELS,
        metavar="LEVEL",
        help="show Scrapy's log from this level up, such as INFO or DEBUG",
    )


def _add_dispatch_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the addresses, one a line")
    node = "a scrapyd server that has the project; repeat it for each"
    add("--node", dest="nodes", action="append", required=True, metavar="URL", help=node)
    add("--spider", default="harvest", choices=SPIDERS, metavar="NAME", help="(default harvest)")
    into = "gets summary.json and a feed for each site (default %(default)s)"
    add("--into", type=Path, default="dispatch", metavar="FOLDER", help=into)
    formats = SETTINGS["FEED_EXPORTERS"]
    add("--format", default="csv", choices=formats, metavar="NAME", help="of feeds (default csv)")
    patience = "how long a node may be silent before its sites move (default %(default)s)"
    add("--patience", type=float, default=60, metavar="SECONDS", help=patience)
    add("--logs-dir", default="logs", metavar="PATH", help="the nodes' logs_dir (default logs)")
    _add_pairs(parser, "-a", "pairs", "an argument of the spider, such as budget=500")
    _add_pairs(parser, "-s", "settings", "a Scrapy setting for the jobs")


def _add_pairs(parser: Parser, flag: str, dest: str, text: str) -> None:
    parser.add_argument(
        flag, dest=dest, action="append", default=[], type=_pair, metavar="NAME=VALUE", help=text
    )


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"use NAME=VALUE, not {text!r}")
    return name, value


def _unambiguous(words: Sequence[str]) -> Iterator[str]:
    """Spell out the two forms that argparse would misread: a bare switch, and `-O -:csv`."""
    for word, following in zip(words, [*words[1:], "-"], strict=True):
        if word in SWITCHES and not following.isalnum():
            yield f"{word}=true"
        else:
            yield word.replace("-:", "stdout::", 1) if word.startswith("-:") else word


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # It alone would double the time of `--help`.

        print(f"hwcrawl {version('hwcrawl')}")
        parser.exit()
