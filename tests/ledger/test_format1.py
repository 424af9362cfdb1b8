"""Ledgers that release 0.1.0 wrote. Those in format-1/ are its own, and must never be changed."""

import shutil
import tomllib
from pathlib import Path

import pytest

from lecture_audit.ledger import storage
from lecture_audit.ledger.accepting import accept
from lecture_audit.ledger.comparing import compare
from lecture_audit.text.files import read_text
from tests.conftest import TEXTS

SAMPLES = Path(__file__).with_name("format-1")
RELEASED = sorted(path for path in SAMPLES.glob("*.ledger.toml") if "misread" not in path.name)


def stored(path):
    """Its statements, figures and excuses, read without the product."""
    records = tomllib.loads(path.read_text(encoding="utf-8"))["sentence"]
    slots = [slot for record in records for slot in record.get("numerals", [])]
    statements = {id for record in records for id in record.get("statements", [])}
    return statements, {slot["figure"] for slot in slots if "figure" in slot}, slots


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_it_opens_whole_without_its_text(path):
    statements, figures, slots = stored(path)
    reading, data = compare(storage.load(path)), tomllib.loads(path.read_text(encoding="utf-8"))
    assert (set(reading.places), set(reading.figures)) == (statements | figures, figures)
    assert (reading.sections, reading.differences) == (data["sections"], ())
    assert reading.coverage.numerals == data["structural"] + len(slots)
    assert reading.coverage.excused == sum("excuse" in slot for slot in slots)


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_with_its_text_nothing_differs_before_or_after_it_is_written(path):
    ledger = storage.load(path)
    if ledger.name != "dice" and not TEXTS:
        pytest.skip("LECTURE_AUDIT_TEXT is not set")
    text = read_text(SAMPLES / "dice.md" if ledger.name == "dice" else TEXTS / f"{ledger.name}.txt")
    before, first = compare(ledger), compare(ledger, text)
    written = storage.parse(storage.render(accept(first)), path)
    for reading in (first, compare(written, text), compare(written)):
        assert (reading.differences, reading.notes, reading.figures) == ((), (), before.figures)
        assert {id: [(place.section, place.line) for place in reading.where(id)] for id in before.places} == {
            id: [(place.section, place.line) for place in before.where(id)] for id in before.places
        }


@pytest.fixture
def old(project):
    shutil.copyfile(SAMPLES / "dice.ledger.toml", project.ledger)
    shutil.copyfile(SAMPLES / "dice.md", project.text)
    return project


def test_edits_that_were_never_accepted_are_still_seen(old):
    old.edit("mean 3.5", "mean 3.6")
    old.edit("divides the", "cuts the")
    old.edit("| four | 0.854 | 0.46% |\n", "")
    states = [("changed", "mean"), ("lost", "four.sd"), ("lost", "four.agree"), ("reworded", "averaging")]
    assert sorted(old.differences()) == sorted(states)
    assert (old.command("accept", old.text)[0], old.differences()) == (0, [])
    assert "format = 2" in old.ledger.read_text(encoding="utf-8")


def test_what_the_author_had_recorded_is_kept(old):
    old.edit(
        'figure = "error" }',
        'figure = "error", was = "0.1" },  # mine\n{ printed = "9", figure = "x", removed = true }',
        file=old.ledger,
    )
    old.edit('["averaging"]', '["averaging"]\nreworded = true\nrepaired = ["averaging"]', file=old.ledger)
    for _ in range(2):
        reading = compare(storage.load(old.ledger), read_text(old.text))
        assert (reading.edited("error"), reading.repaired("averaging")) == (True, True)
        assert (reading.figure("x").value, reading.figure("x").removed) == (9, True)
        assert old.command("accept", old.text)[0] == 0
    assert "# mine" in old.ledger.read_text(encoding="utf-8")


def test_only_numerals_that_were_missed_or_misread_are_reported():
    """In misread.md, release 0.1.0 had each numeral that it saw bound as a figure, f1 and on, or excused."""
    reading = compare(storage.load(SAMPLES / "misread.ledger.toml"), read_text(SAMPLES / "misread.md"))
    assert [(each.line, each.state, each.id) for each in reading.differences] == [
        (3, "changed", "f1"),  # its sense was reversed
        (5, "changed", "f2"),  # 5k was 5
        (9, "changed", "f5"),  # the end of a tag was taken for part of >=
        (21, "new", None),  # after a fence on a bullet's line
    ]
    assert [reading.figure(id).value for id in ("f3", "f4", "f5", "f6")] == [92.1, 0.3, 0.7, 3.5]
    assert reading.figure("f6").strict
