from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.outcome import UsageError
from hwcrawl.topics.hierarchy import Category, read_hierarchy, write_hierarchy

TWO = Category("Root", (), (Category("A", (("x",), ("y", "z"))), Category("B", (("é",),))))


def read(folder, **files):
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (folder / f"{name}.txt").write_bytes(data)
    return read_hierarchy(folder)


def test_the_shipped_probes():
    root = read_hierarchy()
    assert {top.name: [child.name for child in top.children] for top in root.children} == {
        "Computers": ["Hardware", "Programming"],
        "Health": ["Fitness", "Diseases"],
        "Sports": ["Basketball", "Soccer"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "A x\nA y z\nB é\n",
        "\ufeffA x \r\n\r\nA y  z\r\nB é",
        "# Mine\nA\tx\rB\té\ra\tY\u00a0Z\r",
        'A,x\nA,"y z"\nB;é\n,,\n',
        "A: x\nA: y z\nA: z y\nB: é\n",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, Root=text, README="Notes") == TWO


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"top": "A x\nB y"}, "has no root.txt"),
        ({"root": "A x\n\nB\n"}, r"root\.txt, line 3: B has no words"),
        ({"root": "A x\n../B y"}, r"line 2: '\.\./B' cannot be a category"),
        ({"root": "A x\0\nB y"}, "line 1 has a NUL character"),
        ({"root": "A x\nA y"}, "two categories or more; it has 1"),
        ({"root": "A x\nB y", "a": "C x\nRoot y"}, r"a\.txt, line 2: Root is already a category"),
        ({"root": "A x\nB y", "as": "C x\nD y"}, r"as\.txt is never used"),
        ({"root": "A x\nB y".encode("utf-16")}, "save it as UTF-8"),
    ],
)
def test_errors_name_the_place_and_the_cause(tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, **files)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(text=st.text('AaBx \n\r\t#,:"/é\x00', max_size=30))
def test_whatever_is_read_can_be_written_and_read_again(tmp_path_factory, text):
    root, folder = None, tmp_path_factory.mktemp("probes")
    with suppress(UsageError):
        root = read(folder, root=text)
    if root:
        write_hierarchy(root, folder)
        assert read_hierarchy(folder) == root
