"""Bringing a new text under audit: `numerals`, `init`, `adopt`, `bind` and `sentences`."""

import json
from collections import Counter
from pathlib import Path

import pytest

from lecture_audit.ledger import storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.text.files import read_text

CHAPTER = """\
写于 3 天之内。

# 硬币

## 一次

正面的概率是 0.5，而且 $P(x) + P(y) = 1$，$P(x) \\geq 0$。硬币很常见。

### 细节

误差没有超过 0.1。

## 多次

| 次数 | 方差 | 全正 |
|---|---|---|
| 甲 | 0.25 | 50% |
| 乙 | 0.125 | 7B |

结果见上表，共掷 5k 次。
"""


@pytest.fixture
def chapter(project):
    project.text, project.ledger = Path("第9讲.md"), Path("claims/第9讲.ledger.toml")
    project.text.write_text(CHAPTER, encoding="utf-8")
    return project


def comparisons(project):
    ledger = storage.load(project.ledger)
    return compare(ledger, read_text(project.text)), compare(ledger)


def roles(comparison):
    return Counter(role for row in comparison.rows for _, _, role in row.numerals())


def covers(comparison):
    return dict(Counter(row.cover for row in comparison.rows))


def test_numerals_needs_no_ledger(chapter):
    status, output = chapter.command("numerals", chapter.text, "--json")
    found = {each["printed"]: each for each in json.loads(output)["numerals"]}
    place = {"line": 11, "column": 8, "printed": "0.1"}
    rest = {"low": 0.1, "high": 0.1, "sense": "at most", "strict": False, "spread": None, "unclear": None}
    rest |= {"statistic": None, "seeds": None}
    assert (status, found["5k"]["low"]) == (0, 5000)
    assert found["0.1"].items() >= (place | rest).items()
    assert "7, which is unclear: letters" in chapter.command("numerals", chapter.text)[1]


def test_init_check_and_bind_say_what_they_understood(chapter):
    for words in (["init"], ["check"], ["bind", "11:8", "--figure", "error"]):
        assert "0.1, read as at most 0.1" in chapter.command(words[0], chapter.text, *words[1:])[1]


def test_one_section_at_a_time(chapter):
    assert chapter.command("init", chapter.text, "--section", "一次")[0] == 0
    assert chapter.differences() == [("new", None)] * 4
    assert (
        chapter.command("bind", chapter.text, "--section", "L5", "--in-formulas", "--statement", "sum")[0]
        == 0
    )
    assert chapter.command("bind", chapter.text, "--section", "一次", "--figure", "coin")[0] == 0
    status, output = chapter.command("check", chapter.text)
    assert (status, "6 numerals are in sections that are not yet audited" in output) == (0, True)
    for comparison in comparisons(chapter):
        assert comparison.figures == {"coin.1": "0.5", "coin.2": "0.1"}
        assert (roles(comparison)["claimed"], roles(comparison)["unaudited"], comparison.differences) == (
            4,
            6,
            (),
        )

    chapter.edit("共掷 5k 次", "先掷 2 次，再掷 5k 次")
    chapter.edit("## 多次", "## 多次掷")
    assert chapter.differences() == []
    chapter.edit("硬币很常见。", "硬币有 2 面。")
    assert chapter.differences() == [("new", None)]
    assert chapter.command("adopt", chapter.text, "多次")[0] == 0
    assert chapter.differences() == [("new", None)] * 7
    assert chapter.command("adopt", chapter.text, "多次", "--later")[0] == 0
    assert chapter.differences() == [("new", None)]


def test_a_table_and_a_formula_in_one_command_each(chapter):
    chapter.command("init", chapter.text)
    status, output = chapter.command("bind", chapter.text, "--table", "17", "--figure", "t")
    assert (status, "left open: 18:15" in output) == (1, True)
    assert comparisons(chapter)[0].figures == {"t.1.2": "0.25", "t.1.3": "50%", "t.2.2": "0.125"}
    chapter.command("bind", chapter.text, "--formula", "7:35", "--excuse", "an axiom")
    assert [s.excuse for row in comparisons(chapter)[0].rows for s in row.wording.numerals if s.excuse] == [
        "an axiom"
    ]


def test_an_unclear_numeral_is_no_figure_until_it_is_settled(chapter):
    chapter.command("init", chapter.text, "--section", "细节")
    chapter.command("bind", chapter.text, "11:8", "--figure", "error")
    bind = ["bind", chapter.text, "18:15", "--figure", "size"]
    assert chapter.command(*bind)[0] == chapter.command(*bind, "--means", "0,5")[0] == 2
    assert chapter.command(*bind, "--means", "under 7 billion")[0] == 0
    for comparison in comparisons(chapter):
        size = comparison.figure("size")
        assert (size.value, size.sense, size.strict, comparison.edited("size")) == (
            7e9,
            "at most",
            True,
            False,
        )

    chapter.edit("7B", "8B")
    assert chapter.differences() == [("lost", "size")]
    status, output = chapter.command("accept", chapter.text)
    assert (status, "18:15 --figure=size --means=VALUE" in output) == (1, True)
    assert chapter.command(*bind, "--means", "under 8 billion")[0] == 0
    assert (chapter.differences(), comparisons(chapter)[0].edited("size")) == ([], True)


def test_a_figure_that_becomes_unclear_is_not_judged(project):
    project.edit("is 1.5.", "is 1.5K.")
    assert project.differences() == [("lost", "distance"), ("new", None)]


def test_each_sentence_is_claimed_or_has_a_reason(project):
    assert project.command("bind", project.text, "10", "--no-claim", "a guess")[0] == 2
    assert project.command("bind", project.text, "--section", "2", "--no-claim", "labels")[0] == 0
    before = covers(comparisons(project)[0])
    assert (before["no claim"], covers(comparisons(project)[1])) == (6, before)
    project.edit("steadier", "wilder")
    for _ in range(2):
        assert covers(comparisons(project)[0]) == before | {"no claim": 5, "open": before.get("open", 0) + 1}
        assert project.command("accept", project.text)[0] == 0
    assert "open: Rolling more dice" in project.command("sentences", project.text, "--open")[1]


def test_an_id_can_be_released(project):
    assert project.command("bind", project.text, "--release", "variance")[0] == 0
    assert project.differences() == [("new", None)] * 2


@pytest.mark.parametrize(
    ("name", "tool"),
    [("a.tex", "pandoc"), ("a.docx", "pandoc"), ("a.ipynb", "jupytext"), ("a.PDF", "pdftotext")],
)
@pytest.mark.parametrize("command", ["init", "numerals", "check"])
def test_other_formats_are_refused_with_their_converter(project, command, name, tool):
    Path(name).write_text("It is 11pt.", encoding="utf-8")
    status, output = project.command(command, name)
    assert (status, tool in output) == (2, True)


@pytest.mark.parametrize("part", [["--table", "35", "--figure", "t"], ["--section", "4", "--figure", "t"]])
def test_new_sentences_keep_what_is_first_bound_to_them(project, part):
    project.edit("## 4. Summary\n", "## 4. Summary\n\n| Die | Top |\n|---|---|\n| a | 7 |\n| b | 9 |\n")
    assert project.command("bind", project.text, *part)[0] == 0
    assert project.differences() == []
    assert {"7", "9"} <= {*comparisons(project)[1].figures.values()}


def test_indices_and_exponents_need_no_excuse(project):
    project.edit("## 4. Summary\n", "## 4. Summary\n\nWe write $\\sum_{i=1}^n x_i^2$ for the squares.\n")
    assert project.differences() == []
