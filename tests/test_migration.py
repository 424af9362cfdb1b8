"""Results of format 1, as releases 0.1.0 and 0.2.0 stored them. Set OLD_REPORT to try another folder too."""

import json
import os
from pathlib import Path

import msgspec
import pytest
from markupsafe import Markup

from lecture_audit.model import results
from lecture_audit.model.wording import check_line
from report.page import render
from tests.conftest import ROOT

FIRST, SECOND = ROOT / "tests/report/format-1", ROOT / "tests/release-0.2.0"
FOLDERS = [FIRST, FIRST / "with-text", SECOND, *map(Path, filter(None, [os.environ.get("OLD_REPORT")]))]
# These were summaries of a claim's checks, or have been merged into other fields.
MERGED = {"printed", "measured", "tolerance", "calibration", "illustration", "anecdote", "unconfirmed"}


def as_json(value):
    return json.loads(results.dumps(value))


def is_within(old, new):
    """Say whether the new value has all that the old one has. It may have more fields."""
    if isinstance(old, dict):
        return all(name in new and is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def page_of(folder):
    return render(results.load(folder), results.load_page(folder))


def assert_the_same_check(old, new):
    for name in ("what", "verdict", "figure", "printed", "measured"):
        assert new[name] == old[name]
    assert new["limits"] == old["passing"]
    groups = [old, old.get("recorded", {})]
    for field, column in {"value": "values", "passes": "shown", "seed": "seeds", "target": "limits"}.items():
        kept = [run[field] for run in new["runs"] or [] if field in run]
        assert kept == [each for group in groups for each in group.get(column, [])]
    assert new["showing"] == old.get("showing", new["showing"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_old_results_open_whole_and_make_a_page(folder):
    old, loaded = json.loads((folder / "results.json").read_bytes()), results.load(folder)
    new = as_json(loaded)
    for spread in (cell for table in old["tables"] for row in table["rows"] for cell in row):
        for name in ("median", "low", "high") if isinstance(spread, dict) else ():
            del spread[name]  # These follow from the values.
    for name in old.keys() - {"format", "claims", "notes"}:
        assert is_within(old[name], new[name]), name
    assert [each["message"] for each in old.get("notes", [])] == [each.message for each in loaded.notes]
    for before, after in zip(old["claims"], new["claims"], strict=True):
        changed = {"checks", *MERGED, *(["verdict", "message"] if before.get("unconfirmed") else [])}
        assert is_within({name: before[name] for name in before.keys() - changed}, after)
        for pair in zip(before["checks"], after["checks"], strict=True):
            assert_the_same_check(*pair)
    assert as_json(msgspec.convert(new, type(loaded), strict=False)) == new
    words = Markup(page_of(folder)).striptags()
    assert [claim.id for claim in loaded.claims if " ".join(claim.statement.split()) not in words] == []


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_tolerance_read_from_an_old_check_gives_the_range_that_passed(folder):
    checks = [check for claim in results.load(folder).claims for check in claim.checks]
    for check in (check for check in checks if check.relation == "=" and check.limits):
        assert check.tolerance.around(*check.target) == pytest.approx(check.limits, rel=1e-3), check.what


@pytest.mark.parametrize(
    ("old", "line"),
    [
        (
            {"passing": ["-inf", -1e-9], "tolerance": "below the limit, with 1e-09 for rounding"},
            "expected below 0; measured 1; tolerance ±1e−9 (float64 rounding)",
        ),
        (
            {"passing": [0.5, "inf"], "tolerance": "above the limit; 1 of 5 pass", "control": "a blob"},
            "expected above 0.5; measured 1, and 1 of 5 pass; tolerance ±0 (a plain comparison)",
        ),
        (
            {
                "passing": ["-inf", 1e-13],
                "target": [1e-13] * 2,
                "printed": "1e-13",
                "tolerance": "an upper bound",
            },
            "printed 1e−13; expected at most 1e−13; measured 1; tolerance ±0 (an upper bound)",
        ),
        ({"passing": [1, 1], "tolerance": "1 is yes, and 0 is no"}, "expected yes; measured yes"),
        (
            {
                "passing": ["-inf", 0.76],
                "target": [0.66, 0.88],
                "printed": "66–88%",
                "tolerance": "a share: ±0.1",
            },
            "printed 66–88%; expected at most 66%; measured 100%; tolerance ±10 percentage points (a share)",
        ),
        (
            {"passing": None, "measured": None, "tolerance": "written from other seeds"},
            "expected each run's own target; measured NaN; tolerance ±0 (written from other seeds)",
        ),
    ],
)
def test_each_kind_of_old_check_is_understood(tmp_path, old, line):
    stored = json.loads((FIRST / "results.json").read_bytes())
    stored["claims"][0]["checks"][0] |= {"what": "x", "printed": None, "target": None, "measured": 1} | old
    (tmp_path / "results.json").write_text(json.dumps(stored))
    assert check_line(results.load(tmp_path).claims[0].checks[0]) == f"x: {line}"


def test_a_claim_whose_rewording_was_never_confirmed_does_not_hold():
    claim, page = results.load(SECOND).claims[0], page_of(SECOND)
    assert (claim.verdict, "the verdict on the old wording was holds" in page) == ("error", True)
    assert '<a class="mark error wraps" id="at-dice-mean"' in page
    assert "Recorded runs: " in page


def test_a_text_that_release_0_1_0_stored_is_marked_and_keeps_its_comments_private():
    page = page_of(FIRST / "with-text")
    assert '<a class="mark refuted sentence"' in page
    assert "from 0.0535 to 0.177, and 7 of 8 runs pass" in page
    assert "It holds from 50% up." in page
    stored = (FIRST / "with-text/page.json").read_text(encoding="utf-8")
    assert ("secret" in stored, "secret" in page) == (True, False)


def test_what_sensitivity_found_is_kept_as_plain_data(tmp_path):
    stored = json.loads((SECOND / "results.json").read_bytes())
    found = [{"setting": "rate", "value": 0.5, "verdict": "not-reproduced", "measured": "0.6"}]
    stored["claims"][0]["sensitivity"] = found
    (tmp_path / "results.json").write_text(json.dumps(stored))
    assert results.load(tmp_path).claims[0].sensitivity == found
