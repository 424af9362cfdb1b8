"""What `--changed` selects: whatever an edit touches, until it has been seen to pass."""

import pytest

from tests.ledger.samples import AVERAGING

CLAIM = '''

@claim.exact(top="top")
def test_top(top):
    """The top face is the printed one."""
    judge.exact(top, 6, "the top face")
'''


def run_by_changed(project):
    output, status = project.audit("--changed")
    return status, {
        name for name, verdict in project.verdicts.items() if verdict != "not-run"
    } if "Report:" in output else set()


def test_a_new_figure_is_judged_until_it_passes_and_then_no_longer(project):
    project.edit(AVERAGING, AVERAGING + "\nThe top face is 7.\n")
    assert project.command("bind", project.text, "24:17", "--figure", "top")[0] == 0
    project.add_claims(CLAIM)
    for _ in range(2):
        assert project.command("accept")[0] == project.command("check")[0] == 0
        assert run_by_changed(project) == (1, {"top"})
    project.edit("face is 7", "face is 6")
    project.command("accept")
    assert [run_by_changed(project) for _ in range(2)] == [(0, {"top"}), (0, set())]
    project.edit("(top, 6,", "(top, 5,", file=project.claims)
    assert run_by_changed(project) == (1, {"top"})


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["serial", "workers"])
def test_a_repair_that_a_whole_audit_has_passed_is_not_run_again(project, options):
    project.edit("by $n$.", r"by $\sqrt{n}$, which is 1.4 for a pair.")
    project.command("accept", project.text, "--repaired", "averaging")
    assert project.audit("-m", "not slow", *options)[1] == 0
    assert run_by_changed(project) == (0, set())
    project.edit("is 1.4", "is 1.5")
    project.command("accept")
    assert run_by_changed(project) == (1, {"averaging_divides_by_the_root"})


def test_a_reference_that_leads_astray_is_judged_even_once_accepted(project):
    project.command("bind", project.text, "35", "--statement", "summary")
    project.add_claims(
        '\nfrom lecture_audit import Pointers\n@claim.exact("summary", to=Pointers(to=("mean",)))\n'
        'def test_pointer(to):\n    """It points to one roll."""\n    judge.leads_there(to)\n'
    )
    assert run_by_changed(project)[0] == 0
    project.edit("see §1", "see §3")
    assert {state for state, _ in project.differences()} == {"changed"}
    project.command("accept")
    assert run_by_changed(project) == (1, {"pointer"})
