import pytest

from hwcrawl.cli import main
from hwcrawl.outcome import UsageError
from hwcrawl.topics.hierarchy import read_hierarchy
from hwcrawl.topics.learn import learn, read_examples


def write(folder, texts_by_path):
    for path, texts in texts_by_path.items():
        (folder / path).mkdir(parents=True)
        for number, text in enumerate(texts):
            (folder / path / f"{number}.txt").write_text(text)


def test_the_command_writes_files_that_qprober_reads(tmp_path):
    texts = {
        "Animals/Cats": ["the fur purr"] * 4,
        "Animals/Dogs": ["the fur bark"] * 4,
        "Plants": ["the leaf bark"] * 4,
    }
    write(tmp_path / "in", texts)
    arguments = ["learn", str(tmp_path / "in"), str(tmp_path / "out")]
    assert main(arguments) == 0
    assert {each.name: each.probes for each in read_hierarchy(tmp_path / "out").walk()} == {
        "Root": (),
        "Animals": (("fur",),),
        "Cats": (("purr",),),
        "Dogs": (("bark",),),
        "Plants": (("leaf",),),
    }
    assert main(arguments) == 2


def test_two_vague_words_make_one_precise_probe():
    root = learn({"Disks": ["hard drive"] * 6, "Cars": ["hard road", "drive road"] * 3})
    assert [set(probe) for probe in root.children[0].probes] == [{"hard", "drive"}]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"A": ["aaa"]}, "needs two category folders"),
        ({"A": ["aaa"], "B": []}, "has no documents"),
        ({"A": ["aaa"], "B c": ["bbb"]}, "cannot be a category"),
        ({"A": ["aaa"], "B": ["bbb"]}, "share a word"),
        ({"A": ["same"] * 3, "B": ["same"] * 3}, "No word tells A from its siblings"),
        ({"A": ["aaa"] * 3, "root": ["bbb"] * 3}, "Two categories are called root"),
    ],
)
def test_unusable_examples(tmp_path, texts, message):
    write(tmp_path, texts)
    with pytest.raises(UsageError, match=message):
        learn(read_examples(tmp_path))
