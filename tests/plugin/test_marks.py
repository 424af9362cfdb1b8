"""A claim against its verdict on record, and what the terminal says of it."""

import pytest

CLAIMS = '''

from lecture_audit import exhibits, explains, seed_dependent


def broken(s, seeds, device):
    seeds = np.array(seeds)
    return {"value": np.where(seeds == 1, np.nan, 1), "frozen": seeds < 3}


@claim.trained("averaging", run=LEARNING)
@pytest.mark.parametrize("one_in", [1, 3, 100])
def test_plain(run, one_in):
    """Some seeds show it."""
    judge.conclusion(judge.compare((np.array(run.seeds) + 1) % one_in, "<", 1, "remainder"))


@seed_dependent
@claim.trained(error="error", run=LEARNING)
@pytest.mark.parametrize("one_in", [1, 3, 100])
def test_marked(error, run, one_in):
    """Some seeds show it."""
    judge.trained(error, np.where((np.array(run.seeds) + 1) % one_in, 9, 0.08), MAGNITUDE, "error")


@explains("test_marked")
@claim.illustrated("averaging", run=Experiment("broken", broken, Die, seeds=10))
def test_cause(run):
    """This is why."""
    judge.conclusion(judge.compare(run["value"], ">", 0, "value"))
    exhibits.picture(panel("Why", [layer("line", [0, 1], [0, 1])]))
'''


@pytest.fixture
def marked(project):
    project.add_claims(CLAIMS)
    return project


def outcomes(project, name):
    claims = (project.by_name[f"{name}[{one_in}]"] for one_in in (1, 3, 100))
    return [(each["verdict"], each["failed"]) for each in claims]


def test_a_mark_allows_its_verdict_and_no_lower(marked):
    output, status = marked.audit("-v", "-k", "plain or marked")
    assert outcomes(marked, "plain") == [("holds", False), ("seed-dependent", True), ("not-reproduced", True)]
    assert outcomes(marked, "marked") == [
        ("holds", False),
        ("seed-dependent", False),
        ("not-reproduced", True),
    ]
    assert (status, "test_marked[3] SEED-DEPENDENT [2 of 8 own runs]" in output) == (1, True)
    assert "seed-dependent is worse than its verdict on record, which is holds" in output


def test_a_mark_speaks_only_for_the_figure_that_was_tested(marked):
    marked.edit("0.08.", "0.09.")
    output, _ = marked.audit("-k", "marked")
    assert outcomes(marked, "marked")[1] == ("seed-dependent", True)
    assert "since an edit has touched it" in output
    assert marked.run("accept", "dice.md").returncode == 0
    assert marked.audit("-k", "test_marked[3]")[1] == 1
    marked.edit(', was = "0.08"', "", file=marked.ledger)
    assert marked.audit("-k", "test_marked[3]")[1] == 0


def test_a_failed_comparison_names_its_parts_and_its_line(project):
    project.edit("2.92", "2.93", count=2)
    output, _ = project.audit("-v", "-k", "one_roll or table")
    lines = project.claims.read_text(encoding="utf-8").splitlines()
    line = next(number for number, each in enumerate(lines, 1) if "judge.exact(variance" in each)
    assert "printed 2.93; measured 2.917; tolerance ±0.005" in output
    assert f"claims/test_dice.py:{line}\n" in output
    assert "test_table[2] PASSED [measured 1.2076]" in output


def test_a_cause_is_tied_to_its_claims_and_broken_runs_are_seen(marked):
    output, status = marked.audit("-k", "test_cause")
    cause = marked.by_name["cause"]
    assert (status, cause["explains"]) == (0, [marked.by_name[f"marked[{n}]"]["id"] for n in (1, 3, 100)])
    faults = [run.get("fault") for run in cause["checks"][0]["runs"]]
    assert faults[:4] == ["frozen", "diverged", "frozen", None]
    assert "Runs that are diverged: broken 1 of 10\nRuns that are frozen: broken 2 of 10" in output


def test_a_cause_of_no_claim_is_refused(marked):
    marked.edit('explains("test_marked")', 'explains("test_gone")', file=marked.claims)
    output, status = marked.audit()
    assert (status, "it explains test_gone, which is not a claim" in output) == (4, True)
