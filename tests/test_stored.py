"""What the releases stored. The files in release-*/ are their own, and must never be changed."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from lecture_audit.ledger import repairs, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.model import given, results
from lecture_audit.model.survey_record import records_in, runs_file
from lecture_audit.text.files import read_text
from lecture_audit.train.recorded import unpacked
from report.page import rebuild
from tests.test_migration import as_json, is_within

SECOND, THIRD = (Path(__file__).with_name(f"release-{each}") for each in ("0.2.0", "0.3.0"))


@pytest.mark.parametrize("release", [SECOND, THIRD], ids=lambda path: path.name)
def test_a_survey_record_opens_whole(release):
    record = json.loads(msgspec.json.encode(records_in(release)["dice"]))
    assert is_within(json.loads((release / "survey/dice.json").read_bytes()), record)


def test_recorded_runs_and_settings_open():
    assert unpacked(runs_file(THIRD, "dice"), "dice/learning")["error"].shape == (18, 2001)
    assert given.stored_in(THIRD / "settings.toml") == {"dice.start": 0.0}


@pytest.mark.parametrize(("name", "load"), [("results", results.load), ("page", results.load_page)])
def test_results_of_format_2_open_whole(name, load):
    opened = as_json(load(THIRD))
    assert is_within(json.loads((THIRD / f"{name}.json").read_bytes()), opened)


def test_they_still_give_a_page(tmp_path):
    page = rebuild(shutil.copytree(THIRD, tmp_path / "report"))
    assert "One roll has the printed mean" in page.read_text(encoding="utf-8")


def test_a_ledger_of_format_3_still_matches_its_text():
    comparison = compare(storage.load(THIRD / "dice.ledger.toml"), read_text(THIRD / "dice.md"))
    assert (comparison.differences, comparison.figures["error"]) == ((), "0.08")
    assert [each.of for each in repairs.load(THIRD / "dice.repairs.toml")] == [("averaging",)]
