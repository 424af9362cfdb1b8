import ast

import pytest

from tests.conftest import ROOT
from tests.mutation.faults import FAULTS, planted


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_has_one_place_and_changes_the_code(name):
    original = (ROOT / FAULTS[name][0]).read_bytes()
    assert ast.dump(ast.parse(planted(name))) != ast.dump(ast.parse(original))
