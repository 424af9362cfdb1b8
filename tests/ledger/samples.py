"""The example note with its ledger, and the audited texts with theirs where they are to hand."""

import pytest

from lecture_audit.ledger import accepting, documents, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.model.suite import Suite
from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Text
from tests.conftest import ROOT, TEXTS

NOTE = read_text(ROOT / "examples/dice.md").source
LEDGER = storage.load(ROOT / "examples/claims/dice.ledger.toml")
AVERAGING = "Averaging $n$ dice divides the standard deviation by $n$.\n"

DOCUMENTS = [pytest.param(LEDGER, Text(NOTE), id="dice")]
if TEXTS:
    _given = documents.read(Suite(ROOT / "claims"), [TEXTS]).given
    DOCUMENTS += [pytest.param(each.ledger, each.text, id=each.ledger.name) for each in _given]
else:
    DOCUMENTS += [pytest.param(None, None, marks=pytest.mark.skip(reason="LECTURE_AUDIT_TEXT is not set"))]


def confirmed(comparison):
    """The ledger once everything has been accepted by name."""
    return accepting.accept(comparison, comparison.matches, comparison.places)


def through_its_file(ledger):
    return storage.parse(storage.render(ledger), ledger.path)


def states(ledger, source):
    return [(each.state, each.id) for each in compare(ledger, Text(source)).differences]


def with_edit(text, start, end, new):
    return Text(text.source[:start] + new + text.source[end:], text.plain)
