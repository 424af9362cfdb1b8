"""Which build of torch the installer asks for. pip is a stand-in here; `.ci/run` uses the real one."""

import runpy

import pytest

from tests.conftest import ROOT

install_torch = runpy.run_path(str(ROOT / ".ci/install.py"))["install_torch"]
OWN_CPU, TORCHS_CPU, USUAL = ("torch==9+cpu", False), ("torch==9+cpu", True), ("torch==9", False)


@pytest.mark.parametrize(
    ("system", "has_card", "available", "tried", "said"),
    [
        ("Linux", False, OWN_CPU, [OWN_CPU], "CPU build"),
        ("Linux", False, TORCHS_CPU, [OWN_CPU, TORCHS_CPU], "CPU build"),
        ("Linux", False, USUAL, [OWN_CPU, TORCHS_CPU, USUAL], "3 GB"),
        ("Linux", True, USUAL, [USUAL], "3 GB"),
        ("Darwin", False, USUAL, [USUAL], "Installing torch==9."),
        ("Darwin", False, None, [USUAL], "Installing torch==9."),
    ],
)
def test_the_build_of_torch(capsys, system, has_card, available, tried, said):
    asked = []

    def pip(*arguments, may_fail=False):
        asked.append((arguments[-1], "--index-url" in arguments))
        return asked[-1] == available

    assert install_torch("torch==9", system, has_card, pip) == bool(available)
    assert (asked, said in capsys.readouterr().out) == (tried, True)
