"""Real documentation sites, whose search runs wholly in the page, with one page for each book."""

import subprocess
import sys


def _run(*command):
    subprocess.run([sys.executable, "-m", *map(str, command)], check=True, capture_output=True)


def build_mkdocs(folder, books):
    (folder / "docs").mkdir(parents=True)
    (folder / "mkdocs.yml").write_text(
        "site_name: Shelves\ntheme: {name: mkdocs, highlightjs: false}\nnav: [index.md]\n"
    )
    (folder / "docs/index.md").write_text("# Welcome\n\nNotes on a river, a garden and a meadow.\n")
    for book in books:
        (folder / f"docs/{book['id']}.md").write_text(f"# {book['title']}\n\n{_text(book)}\n")
    _run("mkdocs", "build", "-f", folder / "mkdocs.yml")
    return folder / "site"


def build_sphinx(folder, books):
    folder.mkdir(parents=True)
    (folder / "conf.py").write_text("project = 'Shelves'\n")
    (folder / "index.rst").write_text(
        f"Welcome to the shelves\n{'=' * 60}\n\nNotes on a river, a garden and a meadow.\n"
    )
    for book in books:
        page = f":orphan:\n\n{book['title']}\n{'=' * 60}\n\n{_text(book)}\n"
        page += f"\nA river in {book['genre']}\n{'-' * 60}\n\nIt runs.\n"
        (folder / f"{book['id']}.rst").write_text(page)
    _run("sphinx", folder, folder / "site")
    return folder / "site"


def _text(book):
    return f"This volume of {book['genre']} was printed in {book['year']}."
