"""Rebuilt tables in a text: how they are written, read back and judged."""

import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lecture_audit.cli.table_writing import with_tables
from lecture_audit.exhibits import spread
from lecture_audit.judge import evidence
from lecture_audit.judge.cells import judge_table
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.rebuilt import Rebuilt
from lecture_audit.model.errors import Unusable
from lecture_audit.model.schema import Cells
from lecture_audit.text import files
from tests.ledger.planning import plan_of
from tests.ledger.samples import AVERAGING, LEDGER, NOTE, confirmed, through_its_file

PATH = Path("dice.md")
MARKED = NOTE.replace(AVERAGING, f"{AVERAGING}<!-- audit-table: course -->\nThat is all.\n")


def table(exact=-2.004, seeds=(0.31, 0.52, 0.43, 0.47, 0.66), label="Rule 4|5, at 2:1", percent=False):
    rows = [[label, exact, spread(seeds, percent=percent)], ["χ²", 7, spread([1, 2, 4])]]
    return Rebuilt.of(Cells(columns=["Kind", "f(1/4)", "Error"], rows=rows))


def read(content, ledger=LEDGER, path=PATH):
    return compare(ledger, files.text_of(content, path), path)


def written(content, ours, ledger=LEDGER, path=PATH, overwrite=()):
    """The text and its ledger after `lecture-audit tables`."""
    content, ledger, _ = with_tables(content, read(content, ledger, path), {"course": ours}, overwrite)
    return content, through_its_file(ledger)


def verdict(comparison, ours):
    with evidence.collecting(evidence.Evidence()) as shown:
        judge_table("course", comparison.tables["course"], ours)
    return shown.verdict


CONTENT, WITH_TABLE = written(MARKED.encode(), table())


def edited(*pairs):
    source = CONTENT.decode()
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source.encode()


NUMBERS = st.floats(-1e12, 1e12) | st.floats(-2, 2) | st.sampled_from([1e-17, float("inf"), float("nan")])


@given(
    NUMBERS | st.integers(-3000, 3000),
    st.lists(NUMBERS, min_size=1, max_size=5),
    st.sampled_from([".md", ".txt"]),
    st.booleans(),
)
def test_any_table_that_is_written_holds_to_its_last_digit(exact, seeds, suffix, percent):
    seeds = [each % 1 for each in seeds] if percent else seeds
    ours, path = table(exact, seeds, percent=percent), PATH.with_suffix(suffix)
    content, ledger = written(MARKED.encode(), ours, path=path)
    assert not read(content, ledger, path).differences
    assert verdict(compare(ledger), ours) == "holds"
    assert verdict(read(content, LEDGER, path), ours) == "holds"  # That ledger takes every cell as edited.
    assert written(content, ours, ledger, path)[0] == content


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("−2.00", "**−2.0**", "holds"),
        ("−2.00", "", "holds"),
        ("0.470 [0.310, 0.660]", "47%", "holds"),
        ("0.470 [0.310, 0.660]", "0.31–0.66", "holds"),
        ("0.470 [0.310, 0.660]", "0.47（0.31 到 0.66）", "holds"),
        ("0.470 [0.310, 0.660]", "0.48 ± 0.13", "holds"),
        ("Error (median and range)", "误差", "holds"),
        ("−2.00", "−2.01", "refuted"),
        ("−2.00", "2.00", "refuted"),
        ("−2.00", "−3 to 0", "refuted"),
        ("−2.00", "−2.00 ± 5", "refuted"),
        ("−2.00", "−2.00q", "refuted"),
        ("−2.00", "diverged", "refuted"),
        ("f(1/4)", "f(1/2)", "refuted"),
        ("0.470 [", "4.70 [", "not-reproduced"),
        ("0.470 [0.310, 0.660]", "0–100%", "not-reproduced"),
        ("0.470 [0.310, 0.660]", "0.48 ± 0.002", "not-reproduced"),
    ],
)
def test_an_edited_cell_is_judged_as_prose_is_even_once_accepted(old, new, expected):
    comparison = read(edited(old, new), WITH_TABLE)
    has_new_words = new in ("误差", "diverged", "−2.00q")
    assert any(each.needs_author for each in comparison.differences) == has_new_words
    accepted = read(edited(old, new), confirmed(comparison))
    assert not accepted.differences
    assert [verdict(each, table()) for each in (comparison, accepted)] == [expected] * 2


@pytest.mark.parametrize(
    ("seeds", "expected"),
    [([0.4, 0.6, 0.9], "holds"), ([3, 3.1, 3.2], "not-reproduced")],
)
def test_a_cell_as_we_wrote_it_may_come_from_other_seeds(seeds, expected):
    assert verdict(read(CONTENT, WITH_TABLE), table(seeds=seeds)) == expected


def test_shares_are_written_as_percentages_and_judged_as_shares():
    ours = table(percent=True)
    content, ledger = written(MARKED.encode(), ours)
    assert b"| 47.0% [31.0%, 66.0%] |" in content
    assert verdict(read(content.replace(b"47.0%", b"0.47"), ledger), ours) == "holds"
    assert verdict(read(content.replace(b"47.0%", b"47.0"), ledger), ours) == "not-reproduced"


def test_a_refresh_keeps_translations_and_what_was_dropped():
    last_row = next(line for line in CONTENT.decode().splitlines(True) if "χ² <!--" in line)
    dropped = (
        " f(1/4) <!-- audit-column: f-1-4 --> |",
        "",
        "| --- | --- | --- |",
        "|---|---|",
        " −2.00 |",
        "",
    )
    content = edited(last_row, "", "Kind", "种类", r"Rule 4\|5", "某规则", *dropped)
    ours = table(seeds=[5.5, 6.5, 7.5])
    refreshed, ledger = written(content, ours, WITH_TABLE)
    assert refreshed == content.replace(b"0.470 [0.310, 0.660]", b"6.50 [5.50, 7.50]")
    assert verdict(read(refreshed, ledger), ours) == "holds"
    assert {each.state for each in read(refreshed, ledger).troubles("table.course")} == {"reworded"}


def test_words_added_to_a_cell_need_the_author():
    assert read(edited("−2.00", "−2.00, or rather its opposite"), WITH_TABLE).troubles("table.course")


@pytest.mark.parametrize("is_accepted", [False, True])
@pytest.mark.parametrize("ledger", [WITH_TABLE, LEDGER], ids=["one cell", "the whole table"])
def test_a_number_that_the_author_typed_is_overwritten_only_by_name(ledger, is_accepted):
    content = edited("0.470 [0.310, 0.660]", "0.5")
    ledger = confirmed(read(content, ledger)) if is_accepted else ledger
    assert written(content, table(), ledger)[0] == content
    assert written(content, table(), ledger, overwrite=["course"])[0] == CONTENT


def test_a_row_without_a_mark_is_open_and_one_with_a_wrong_mark_is_named():
    comparison = read(edited(" <!-- audit-row: χ² -->", ""), WITH_TABLE)
    assert {each.state for each in comparison.differences} == {"new"}
    with pytest.raises(Unusable, match="has no row chi: its rows are rule-4-5-at-2-1, χ²"):
        verdict(read(edited("audit-row: χ²", "audit-row: chi"), WITH_TABLE), table())


def test_a_table_that_no_exhibit_makes_fails_the_audit():
    for id, count in [("course", 0), ("curse", 1)]:
        comparison = read(edited("audit-table: course", f"audit-table: {id}"), WITH_TABLE)
        assert sum(each.state == "unused" for each in plan_of(comparison).differences(comparison)) == count


@pytest.mark.parametrize(
    ("opening", "encoding", "line_end"),
    [
        (b"", "utf-8", "\r\n"),
        (b"", "utf-8", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
        (b"", "gb18030", "\r\n"),
    ],
)
def test_nothing_else_in_the_file_changes(opening, encoding, line_end):
    def saved(source):
        return opening + f"{source}\n掷骰子，然后取平均。  ".replace("\n", line_end).encode(encoding)

    assert written(saved(MARKED), table())[0] == saved(CONTENT.decode())


def test_a_table_is_indented_as_its_mark_is():
    content, ledger = written(f"{NOTE}\n> - Thus:\n>\n>   <!-- audit-table: course -->\n".encode(), table())
    assert verdict(read(content, ledger), table()) == "holds"


def test_a_mark_inside_a_line_is_refused():
    with pytest.raises(Unusable, match="on a line of its own"):
        written(f"{NOTE}\nThus <!-- audit-table: course --> it is.\n".encode(), table())


def test_refreshing_says_that_new_words_wait_for_confirmation(project):
    project.edit(AVERAGING, f"{AVERAGING}\n<!-- audit-table: course -->\n")
    assert project.run("tables", "dice.md").returncode == 0
    project.edit("| Rolls <!--", "| Throws <!--")
    done = project.run("tables", "dice.md")
    assert (done.returncode, b"has to confirm first" in done.stderr) == (2, True)
