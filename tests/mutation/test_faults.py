import ast

import pytest

from tests.conftest import ROOT
from tests.mutation.faults import FAULTS, planted


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_has_one_place_and_changes_the_code(name):
    original = (ROOT / FAULTS[name].file).read_bytes()
    assert ast.dump(ast.parse(planted(name))) != ast.dump(ast.parse(original))


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.trained])
def test_the_trained_claim_that_a_fault_names_exists(name):
    file, test = FAULTS[name].trained.split("::")
    assert test in {getattr(node, "name", "") for node in ast.parse((ROOT / file).read_bytes()).body}
