"""The lecture's own record."""

import copy

import pytest

from lecture_audit.model.survey_record import records_in
from lecture_audit.plugin.survey.design import choose, is_confirmed
from tests.conftest import ROOT

RECORDS = records_in(ROOT / "claims")
each_record = pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)


@each_record
def test_the_choices_are_those_that_the_rule_gives(record):
    settings = copy.deepcopy(record.settings)
    declared = choose(settings, record.design_agreement)
    if not is_confirmed(settings, declared, record.unconfirmed_agreement or record.confirming_agreement):
        for each in settings:
            each.chosen = 0
    assert (settings, declared) == (record.settings, record.declared_agreement)
