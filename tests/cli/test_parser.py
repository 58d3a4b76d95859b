import pytest

from hwcrawl.arguments import SPIDERS
from hwcrawl.cli import main
from hwcrawl.cli.parser import parse
from tests.cli.commands import run

URL = "http://127.0.0.1/search"


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ([URL, "--budget", "5", "--where=a=b"], {"url": URL, "budget": "5", "where": "a=b"}),
        (["-O", "a.csv", "--url", URL], {"url": URL}),
        (["--details", URL, "--fresh"], {"url": URL, "details": "true", "fresh": "true"}),
        ([URL, "--details", "false"], {"url": URL, "details": "false"}),
        ([URL, "--where", "a=b", "--where", "c=1..2"], {"url": URL, "where": "a=b&c=1..2"}),
        (["--budget", "5", URL], {"url": URL, "budget": "5"}),
    ],
)
def test_options_become_the_spiders_arguments(words, arguments):
    assert parse(["harvest", *words]).arguments == arguments


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["harvets", URL], "Use one of: harvest,"),
        (["harvest", URL, "--budgte", "5"], "Did you mean --budget? `hwcrawl harvest` takes: "),
        (["harvest", URL, "other"], "Unexpected 'other'"),
        (["harvest", URL, "-s", "DELAY"], "use NAME=VALUE"),
        (["harvest", URL, "-L", "loud"], "DEBUG"),
        (["harvest", URL, "-O", "a.csv", "-o", "b.csv"], "not allowed with"),
        (["harvest", URL, "-O", "a.doc"], "a.doc. End it with one of: csv,"),
        (["harvest", URL, "--budget", "5", "--budget", "6"], "budget is given twice"),
        (["harvest", URL, "--url", URL], "url is given twice"),
        (["harvest", URL, "--where", "a=b", "--where", "c"], "Wrong where 'c'"),
        (["harvest", URL, "--where", "a=b", "--where", "a=c"], "a is given twice"),
        (["demo", "--url", URL], "Unexpected '--url'"),
        (["--verbose"], "takes: --help, --version"),
        (["dispatch", "sites.txt"], "--node"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(words, message, capsys):
    assert main(words) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("spider", SPIDERS)
def test_help_lists_every_argument(spider, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([spider, "--help"])
    shown = " ".join(capsys.readouterr().out.split())
    assert all(argument.help in shown for argument in SPIDERS[spider].arguments)


@pytest.mark.parametrize(
    ("flag", "start"), [("--help", "usage: hwcrawl"), ("--version", "hwcrawl 0.")]
)
def test_help_and_version_load_nothing_heavy(tmp_path, flag, start):
    result = run("python", "-X", "importtime", "-m", "hwcrawl", flag, cwd=tmp_path)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith(start)
    assert "hwcrawl.cli" in loaded
    assert not loaded & {"scrapy", "twisted", "lxml", "numpy", "sklearn", "rich", "requests"}


def test_the_spiders_load_without_numpy(tmp_path):
    script = (
        "import sys, scrapy.utils.misc as misc; list(misc.walk_modules_iter('hwcrawl.spiders'));"
        "print(*sys.modules)"
    )
    loaded = set(run("python", "-c", script, cwd=tmp_path).stdout.split())
    assert "hwcrawl.spiders.siphon" in loaded
    assert not loaded & {"numpy", "sklearn"}
