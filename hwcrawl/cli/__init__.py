"""The `hwcrawl` command.

Reading the command line loads nothing heavy, so help and mistakes are answered at once. Each
command names the function that runs it, which is imported only then.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from hwcrawl.cli.exits import Exit
from hwcrawl.cli.parser import parse
from hwcrawl.outcome import UsageError


def main(words: Sequence[str] | None = None) -> int:
    try:
        options = parse(sys.argv[1:] if words is None else words)
        return int(resolve_name(options.run)(options))
    except UsageError as error:
        print(f"hwcrawl: {error}", file=sys.stderr)
        return Exit.USAGE
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
