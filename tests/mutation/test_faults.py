import pytest

from tests.conftest import ROOT
from tests.mutation.faults import FAULTS


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_has_exactly_one_place(name):
    file, correct, _, _ = FAULTS[name]
    assert (ROOT / file).read_text(encoding="utf-8").count(correct) == 1
