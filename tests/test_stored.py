"""What release 0.2.0 stored. The files in release-0.2.0/ are its own, and must never be changed."""

import json
from pathlib import Path

import msgspec

from lecture_audit.model.survey_record import records_in

SAMPLES = Path(__file__).with_name("release-0.2.0")


def as_stored(name):
    return json.loads((SAMPLES / name).read_bytes())


def test_its_survey_record_opens_whole():
    record = json.loads(msgspec.json.encode(records_in(SAMPLES)["dice"]))
    stored = as_stored("survey/dice.json")
    assert {name: record[name] for name in stored} == stored
