"""Ledgers that earlier releases wrote. Those in format-1/ and format-2/ must never be changed."""

import shutil
import tomllib
from pathlib import Path

import pytest

from lecture_audit.ledger import storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Text
from tests.conftest import TEXTS
from tests.ledger.samples import confirmed, through_its_file

HERE = Path(__file__).parent
FIRST, SECOND = HERE / "format-1", HERE.with_name("release-0.2.0")
RELEASED = sorted(path for path in HERE.glob("format-*/*.ledger.toml") if "misread" not in path.name)
each_ledger = pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")


def excuses(comparison):
    return sorted(slot.excuse for row in comparison.rows for slot in row.wording.numerals if slot.excuse)


def whereabouts(comparison):
    return {id: [(place.section, place.line) for place in comparison.where(id)] for id in comparison.places}


@each_ledger
def test_it_opens_whole_without_its_text(path):
    data, comparison = tomllib.loads(path.read_text(encoding="utf-8")), compare(storage.load(path))
    slots = [slot for each in data["sentence"] for slot in each.get("numerals", [])]
    statements = {id for each in data["sentence"] for id in each.get("statements", [])}
    figures = {id for slot in slots for id in [slot.get("figure"), *slot.get("ends", [])] if id}
    assert (set(comparison.places), set(comparison.figures)) == (statements | figures, figures)
    assert (comparison.sections, comparison.differences) == (data["sections"], ())
    assert excuses(comparison) == sorted(slot["excuse"] for slot in slots if "excuse" in slot)
    structural = data.get("structural") or sum(each.get("structural", 0) for each in data["sentence"])
    assert sum(
        row.wording.structural + len(row.wording.numerals) for row in comparison.rows
    ) == structural + len(slots)


@each_ledger
def test_with_its_text_nothing_is_lost_and_at_most_two_sentences_ask_once(path):
    ledger = storage.load(path)
    if ledger.name != "dice" and not TEXTS:
        pytest.skip("LECTURE_AUDIT_TEXT is not set")
    text = read_text(FIRST / "dice.md" if ledger.name == "dice" else TEXTS / f"{ledger.name}.txt")
    before, first = compare(ledger), compare(ledger, text)
    assert {each.state for each in first.differences} <= {"reworded"}
    assert len({each.match for each in first.differences}) <= 2
    written = through_its_file(confirmed(first))
    for after in (compare(written, text), compare(written)):
        assert (after.differences, after.notes, after.figures) == ((), (), before.figures)
        assert (whereabouts(after), excuses(after)) == (whereabouts(before), excuses(before))
        assert not any(map(after.edited, after.places))


@pytest.fixture(params=["format-1", "format-2"])
def old(project, request):
    shutil.copyfile(HERE / request.param / "dice.ledger.toml", project.ledger)
    shutil.copyfile(FIRST / "dice.md", project.text)
    return project


def test_edits_that_were_never_accepted_are_still_seen(old):
    old.edit("mean 3.5", "mean 3.6")
    old.edit("divides the", "cuts the")
    old.edit("| four | 0.854 | 0.46% |\n", "")
    states = [("changed", "mean"), ("lost", "four.sd"), ("lost", "four.agree"), ("reworded", "averaging")]
    assert sorted(old.differences()) == sorted(states)
    assert (old.command("accept", old.text, "--cut")[0], old.differences()) == (
        1,
        [("reworded", "averaging")],
    )
    assert "format = 3" in old.ledger.read_text(encoding="utf-8")
    old.edit("cuts the", "divides the")  # The wording that was left waiting still has its old fingerprint.
    assert old.differences() == []


def test_what_the_author_had_recorded_is_kept(old):
    old.edit('figure = "error" },', 'figure = "error", was = "0.1" },  # mine', file=old.ledger)
    old.edit('["averaging"]', '["averaging"]\nreworded = true\nrepaired = ["averaging"]', file=old.ledger)
    old.edit("format =", "# also mine\nformat =", file=old.ledger)
    for _ in range(2):
        comparison = compare(storage.load(old.ledger), read_text(old.text))
        assert (comparison.edited("error"), comparison.repaired("averaging")) == (True, True)
        assert old.command("accept", old.text)[0] == 0
    assert old.ledger.read_text(encoding="utf-8").count("mine") == 2


def test_a_figure_that_format_1_had_as_removed_stays_so():
    source = (FIRST / "dice.ledger.toml").read_text(encoding="utf-8")
    source = source.replace('"error" }', '"error" },\n{ printed = "9", figure = "x", removed = true }')
    comparison = compare(storage.parse(source, FIRST / "dice.ledger.toml"), read_text(FIRST / "dice.md"))
    for each in (comparison, compare(through_its_file(confirmed(comparison)))):
        assert (each.figure("x").value, each.figure("x").removed) == (9, True)


def test_what_the_first_reader_misread_is_reported_and_nothing_is_lost():
    """In misread.md, release 0.1.0 had each numeral that it saw bound as a figure, f1 and on, or excused."""
    comparison = compare(storage.load(FIRST / "misread.ledger.toml"), read_text(FIRST / "misread.md"))
    assert [
        (each.line, each.state, each.id) for each in comparison.differences if each.state != "reworded"
    ] == [
        (3, "changed", "f1"),  # its sense was reversed
        (5, "changed", "f2"),  # 5k was 5
        (21, "new", None),  # after a fence on a bullet's line
    ]
    assert [comparison.figure(id).value for id in ("f3", "f4", "f5", "f6")] == [92.1, 0.3, 0.7, 3.5]
    assert (comparison.figure("f5").sense, comparison.figure("f6").strict) == ("equal", True)


def test_a_second_edition_of_release_2_opens_whole():
    ledger, text = storage.load(SECOND / "dice.ledger.toml"), read_text(SECOND / "dice.md")
    for each in (compare(ledger), compare(ledger, text)):
        assert [(it.state, it.id) for it in each.differences] == [
            ("reworded", "mean"),
            ("reworded", "variance"),
        ]
        assert (each.figures["pair.sd"], each.edited("pair.sd")) == ("1.21", True)
        assert (each.repaired("averaging"), each.figure("distance").removed) == (True, True)
        assert any(row.cover == "no claim" for row in each.rows)
        assert [cell.is_ours for cell in each.tables["course"]] == [True] * 6
    first_edition = compare(through_its_file(confirmed(each)), Text((FIRST / "dice.md").read_text("utf-8")))
    assert (first_edition.repaired("averaging"), first_edition.figure("distance").removed) == (False, False)
