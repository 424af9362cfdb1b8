"""The example note with its ledger, and the audited texts with theirs where they are to hand."""

import pytest

from lecture_audit.ledger import documents, storage
from lecture_audit.model.suite import Suite
from lecture_audit.text.files import read_text
from tests.conftest import ROOT, TEXTS

NOTE = read_text(ROOT / "examples/dice.md").source
LEDGER = storage.load(ROOT / "examples/claims/dice.ledger.toml")
AVERAGING = "Averaging $n$ dice divides the standard deviation by $n$.\n"

DOCUMENTS = [pytest.param(LEDGER, NOTE, id="dice")]
if TEXTS:
    _readings = documents.read(documents.ledgers_in(Suite(ROOT / "claims")), TEXTS)[0]
    DOCUMENTS += [pytest.param(r.ledger, r.text.source, id=name) for name, r in _readings.items() if r.text]
else:
    DOCUMENTS += [pytest.param(None, None, marks=pytest.mark.skip(reason="LECTURE_AUDIT_TEXT is not set"))]
