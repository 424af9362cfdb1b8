"""What release 0.2.0 stored. The files in release-0.2.0/ are its own, and must never be changed."""

import json
from pathlib import Path

import msgspec

from lecture_audit.ledger import storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.model.survey_record import records_in
from lecture_audit.text.files import read_text

SAMPLES = Path(__file__).with_name("release-0.2.0")


def as_stored(name):
    return json.loads((SAMPLES / name).read_bytes())


def test_its_ledger_opens_whole_and_still_fits_its_text():
    ledger = storage.load(SAMPLES / "dice.ledger.toml")
    for reading in (compare(ledger), compare(ledger, read_text(SAMPLES / "dice.md"))):
        assert reading.differences == ()
        assert (reading.figures["pair.sd"], reading.edited("pair.sd")) == ("1.21", True)
        assert reading.repaired("averaging")
        assert reading.unconfirmed("mean")
        assert reading.figure("distance").removed
        assert reading.sentence_coverage["no claim"] > 0
        assert len(reading.tables["course"]) == 6


def test_its_survey_record_opens_whole():
    record = json.loads(msgspec.json.encode(records_in(SAMPLES)["dice"]))
    stored = as_stored("survey/dice.json")
    assert {name: record[name] for name in stored} == stored
