import csv

import pytest
from openpyxl import Workbook

from hwcrawl.crawl.matching import Matching
from hwcrawl.crawl.name_list import read_name_list
from hwcrawl.outcome import UsageError
from hwcrawl.where import conditions
from tests.crawl.harness import crawl
from tests.registers.traders import Traders


def search_each(site, folder, names, where="name={Company}", **given):
    with (folder / "names.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Company", "Town"), *((name, "own") for name in names)])
    return crawl(site, folder, job=Matching, each=folder / "names.csv", where=where, **given)


def pairs(outcome):
    return {(item["_row"], item.get("Number")) for item in outcome.items}


def true_pairs(site, names, box="name"):
    found = ([row["Number"] for row in site.matches({box: name})] for name in names)
    return {(row, key) for row, keys in enumerate(found, 1) for key in keys or [None]}


def test_each_row_is_paired_with_its_matches_and_a_value_is_asked_once(tmp_path):
    site = Traders(200)
    odd = ["A&B=C", "1..9", "50%25 off", "{Town}", "-7d"]
    for name in odd:
        site.add(0, Trader=name)
    names = [row["Trader"] for row in site.rows[:5]] * 2 + odd + ["Nobody Ltd", "bac"]
    outcome = search_each(site, tmp_path, names, width=3)
    assert (outcome.summary.status, pairs(outcome)) == ("complete", true_pairs(site, names))
    assert all(site.searches.count({"name": name}) == 1 for name in names)
    (miss,) = (item for item in outcome.items if "_id" not in item)
    del miss["_source"]
    assert miss == {"Company": "Nobody Ltd", "Town (list)": "own", "_row": 16, "_match": "no match"}

    assert search_each(site, tmp_path, names).items[0] == outcome.items[0]
    longer = search_each(site, tmp_path, [*names, site.rows[9]["Trader"]])
    assert longer.summary.requests == 1 and longer.items[-1]["_row"] == 18


def test_a_capped_answer_is_split(tmp_path):
    site, names = Traders(150, cap=20), ["dor", "Nobody"]
    assert len(site.matches({"name": "dor"})) > 20
    outcome = search_each(site, tmp_path, names)
    assert (outcome.summary.status, pairs(outcome)) == ("complete", true_pairs(site, names))


def test_an_unclear_or_cut_answer_is_no_miss(tmp_path):
    site = Traders(150, fields=("name",), cap=20)
    site.replies = {"Down": (500, "Oops"), "X": (200, '<p class="error">Type more letters.</p>')}
    outcome = search_each(site, tmp_path, ["Down", "X", "Ltd", "", "Nobody"])
    results = {item["_row"]: item["_match"] for item in outcome.items}
    assert results == {3: "partial", 4: "not searched", 5: "no match"}
    assert outcome.summary.status == "exhausted"
    assert [gap.query[:5] for gap in outcome.summary.missing] == ["row 1", "row 2", "row 3"]


def test_a_stopped_run_goes_on_and_calls_no_unasked_row_a_miss(tmp_path):
    site = Traders(60)
    names = [row["Trader"] for row in site.rows[:30]]
    first = search_each(site, tmp_path, names, budget=25)
    assert first.summary.status == "budget" and set() < pairs(first) < true_pairs(site, names)
    second = search_each(site, tmp_path, names)
    assert pairs(second) == true_pairs(site, names)
    assert second.summary.requests == len(first.summary.missing)


def test_a_form_that_takes_only_a_real_number_needs_no_where(tmp_path):
    site = Traders(30, fields=("number",), blank=False)
    numbers = ["T-1", "T-2", *site.numbers[:6], "T-3"]
    (tmp_path / "numbers.txt").write_text("\n".join(numbers))
    outcome = crawl(site, tmp_path, job=Matching, each=tmp_path / "numbers.txt")
    assert pairs(outcome) == true_pairs(site, numbers, "number")
    assert outcome.summary.status == "complete"
    assert outcome.summary.requests < len(numbers) + 20


@pytest.mark.parametrize(
    ("name", "content", "where"),
    [
        ("a.csv", 'Id,Company\n1,"Mü, A"\n\n2,Bell\n', "name={Company}"),
        ("a.csv", "\ufeffsep=;\r\nCompany;;\r\nId; company \r\n1;Mü, A\r\n2;Bell", "n={Company}"),
        ("a.txt", "Company\tId\nMü, A\t1\nBell\t2".encode("utf-16"), "name={Company}"),
        ("a.csv", "Id|Company\n1|Mü, A\n2|Bell".encode("cp1252"), "name={Company}"),
        ("a.csv", 'Company name\n"Mü, A"\nBell\n', "name={}"),
        ("a.csv", '"Mü, A"\nBell\n', "name={}"),
        ("a.csv", "Company;;\nMü, A;;\nBell;;\n", "name={}"),
        ("a.txt", "Mu\u0308, A\n Bell\n\n", "name={Company}"),
        (
            "a.xlsx",
            [["Suppliers in 2024"], [], ["Id", "Company"], [1, "Mü, A"], [2, "Bell"]],
            "n={Company}",
        ),
        ("a.xlsx", [["Checked in 2024"], ["Firma"], ["Mü, A"], ["Bell"]], "name={}"),
    ],
)
def test_the_file_is_read_as_users_save_it(tmp_path, name, content, where):
    path = tmp_path / name
    if isinstance(content, list):
        book = Workbook()
        for line in content:
            book.active.append(line)
        book.save(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (template,) = conditions(where)
    names = read_name_list(path, [template])
    assert [names.filled(template, row).value for row in names.rows] == ["Mü, A", "Bell"]


@pytest.mark.parametrize(
    ("content", "where", "said"),
    [
        ("Company;Note\nA;x", "name={Firm}", "lacks Firm. It has the columns: Company, Note"),
        ("To check\nWer,Wo\nA,x", "name={Firm}", "lacks Firm. It has the columns: Wer, Wo"),
        ("Company\nA", "name={Compny}", "lacks Compny"),
        ("Wer,Wo\nA,x", "town=Caen", "Say which"),
        ("Company\n", "name={Company}", "no rows"),
        ("\xd0\0\0", "name={}", "neither text nor"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_the_cause(tmp_path, content, where, said):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UsageError, match=said):
        read_name_list(tmp_path / "a.csv", conditions(where))
