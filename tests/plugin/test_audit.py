"""Audits of the example note, run as a user runs them."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
import torch

from lecture_audit.model import results
from tests.conftest import ROOT

QUICK = ("-m", "not slow")
ODD_CLAIMS = '''

@claim.exact("averaging")
def test_silent():
    """It compares nothing."""


@finding("refuted", correction="test_averaging_divides_by_the_root")
@claim.exact("averaging")
def test_crashes():
    """A crash is never a finding."""
    assert 1 == 2


@finding("refuted", correction="test_averaging_divides_by_the_root")
@claim.exact("averaging")
def test_stale():
    """It is on record as refuted, but holds."""
    judge.equal(1, 1, "one")


@claim.exact("averaging")
def test_skipped():
    """It skips."""
    pytest.skip("not today")


@claim.exact("no.such.entry")
def test_unbound():
    """It names nothing in the ledger."""
    judge.equal(1, 1, "one")


@pytest.mark.xfail
@claim.exact("averaging")
def test_excused():
    """A mark of pytest's puts no finding on record."""
    judge.equal(1, 2, "one")


@claim.unverifiable("averaging", reason="It is taste.")
def test_taste():
    """Dice are pretty."""
'''
RARE_CLAIMS = '''

@pytest.mark.seed_dependent
@claim.trained("averaging", run=LEARNING)
@pytest.mark.parametrize("lucky", [[0], [12, 13], [12], [99], [10, 20, 30, 40, 50]], ids=str)
def test_rare(run, lucky):
    """Few seeds show it."""
    judge.conclusion(judge.compare(np.isin(run.seeds, lucky), ">", 0, "whether the seed is a lucky one"))
'''


def test_serial_parallel_text_and_ledger_agree_and_train_once(project):
    output, status = project.audit("-n", "2", "--lecture", "dice.md", "--junitxml=junit.xml")
    first = project.results
    assert (status, first["complete"], first["partial"]) == (0, True, [])
    assert "Claims: 4 holds, 1 refuted" in output
    assert "Training on cpu" in output
    properties = ElementTree.parse("junit.xml").find(".//testcase[@name='test_one_roll']/properties")
    kept = {each.get("name"): each.get("value") for each in properties}
    assert (kept["verdict"], kept["printed"], kept["measured"]) == (
        "holds",
        "3.5; 2.92; 1.5",
        "3.5; 2.917; 1.5",
    )

    output, status = project.audit()
    assert "Training" not in output
    assert [each["runs"]["dice/learning"]["cached"] for each in (first, project.results)] == [False, True]
    for key in ("tables", "coverage"):
        assert first[key] == project.results[key]
    given, not_given = (
        [
            each | {"command": "", "finding": each["finding"] and each["finding"] | {"repair_command": ""}}
            for each in results["claims"]
        ]
        for results in (first, project.results)
    )
    assert given == not_given


def test_a_false_figure_fails_at_its_line(project):
    project.audit()
    project.edit("0.08.", "0.80.")
    project.edit("# Averaging dice\n", "# Averaging dice\n\n")
    output, status = project.audit("--lecture=dice.md", "--changed")
    assert status == 1
    for part in (
        "dice §3 line 28",
        "printed 0.80",
        "measured median 0.",
        "tolerance a factor of 2, so 0.4 to 1.6",
        "seeds were 0 to 15",
    ):
        assert part in output
    assert {name for name, verdict in project.verdicts.items() if verdict != "not-run"} == {"guess_settles"}
    assert [(each["what"], each["after"]) for each in project.results["changes"]] == [
        ("figure", "0.80"),
        ("verdict", "not-reproduced"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("is 1.5", "is 1.50", 0, "1 passed"),
        ("divides the", "multiplies the", 1, "we fault: Averaging n dice"),
        ("shrinks it.", "shrinks it by 7.", 1, "excuse it: lecture-audit bind"),
        ("2,000", "3,000", 0, "Training on cpu, as the cache lacks"),
        ("2,000", "2,000,000,000", 1, "must be a whole number from 1 to 100000"),
    ],
)
def test_changed(project, old, new, status, message):
    project.edit(old, new)
    output, measured = project.audit("--lecture=dice.md", "--changed")
    assert (measured, project.results["complete"]) == (status, True)
    assert message in output


def test_missing_evidence_never_passes(project):
    project.add_claims(ODD_CLAIMS)
    assert project.audit(*QUICK)[1] == 1
    outcomes = {name: (claim["verdict"], claim["failed"]) for name, claim in project.by_name.items()}
    assert [outcomes[name] for name in ("silent", "crashes", "unbound")] == [("error", True)] * 3
    assert outcomes["excused"] == ("refuted", True)
    assert outcomes["stale"] == ("holds", True)
    assert outcomes["skipped"] == outcomes["guess_settles"] == ("not-run", False)
    assert outcomes["taste"] == ("unverifiable", False)
    assert "This is a partial audit" in project.page.read_text(encoding="utf-8")


def test_runxfail_makes_findings_fail(project):
    assert project.audit(*QUICK, "--runxfail")[1] == 1
    assert project.by_name["averaging_divides_by_n"]["failed"]


def test_a_marked_claim_fails_only_below_a_tenth_and_after_more_seeds(project):
    project.add_claims(RARE_CLAIMS)
    output, _ = project.audit("-k", "rare")
    claims = [claim for name, claim in project.by_name.items() if name.startswith("rare")]
    assert [(each["verdict"], len(each["seeds"]), each["settled"], each["failed"]) for each in claims] == [
        ("seed-dependent", 8, False, False),
        ("seed-dependent", 16, False, False),
        ("not-reproduced", 64, True, True),
        ("not-reproduced", 64, True, True),
        ("not-reproduced", 64, False, True),
    ]
    assert "2 seed-dependent" in output.splitlines()[-1]
    assert "passed" not in output.splitlines()[-1]


def test_an_entry_without_a_claim_fails(project):
    project.edit('distance="distance", ', "", file=project.claims)
    output, status = project.audit("-k", "accounted_for")
    assert (status, "no claim rests on distance" in output) == (1, True)


def test_the_wide_sweep_runs_on_a_cpu_when_asked(project):
    assert project.audit("-m", "gpu", "--first-seed=100")[1] == 0
    assert project.by_name["guess_settles"]["seeds"] == list(range(100, 164))
    assert project.verdicts["one_roll"] == "not-run"


def test_the_marker_gpu_splits_the_suite(project):
    def selected(*marks):
        return {line for line in project.audit("--co", "-q", *marks)[0].splitlines() if "::" in line}

    trained, others = selected("-m", "gpu"), selected("-m", "not gpu")
    assert {line.rpartition("::")[2] for line in trained} == {"test_guess_settles", "test_course"}
    assert (trained | others, trained & others) == (selected(), set())


def test_the_default_audit_stays_on_the_cpu_though_there_is_a_card(project, monkeypatch):
    asked = []
    monkeypatch.setattr("lecture_audit.plugin.audit.why_no_cuda", lambda: asked.append("torch") or "")
    assert project.audit("-k", "settles", "--device=auto")[1] == 0
    assert (project.results["environment"]["device"], asked) == ("cpu", [])


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
def test_without_cuda(project):
    output, status = project.audit("-m", "gpu", "--device=auto")
    reason = "the wide sweep needs CUDA, and torch finds no CUDA device here"
    assert (status, reason in output, reason in project.by_name["guess_settles"]["message"]) == (
        0,
        True,
        True,
    )
    assert set(project.verdicts.values()) == {"not-run"}
    output, status = project.audit("--device=cuda")
    assert (status, output.strip()) == (
        4,
        "ERROR: --device=cuda: torch finds no CUDA device here; use --device=cpu",
    )


@pytest.mark.parametrize(
    "option",
    ["--lecture=absent.md", "--lecture=empty.md", "--lecture=", "--changed", "--seeds=0", "--document=x"],
)
def test_bad_input_is_one_line_and_writes_nothing(project, option):
    (project.folder / "empty.md").touch()
    project.forget_the_text()
    output, status = project.audit("-n", "2", option)
    assert (status, len(output.strip().splitlines())) == (4, 1)
    assert not (project.folder / "build").exists()


def test_a_space_after_lecture_runs_nothing_beside_the_text(project):
    (project.folder / "conftest.py").write_text("raise SystemExit(9)")
    words = [
        "-m",
        "pytest",
        "examples/claims",
        *QUICK,
        "--lecture",
        project.text,
        f"--report-dir={project.folder}/out",
    ]
    assert subprocess.run([sys.executable, *words], cwd=ROOT, capture_output=True).returncode == 0
    assert results.load(project.folder / "out").documents["dice"].text == "dice.md"


def test_rewording_a_setting_that_is_stated_in_words_stops_its_claims(project):
    project.edit("a hundredth", "a tenth")
    assert project.differences() == [("reworded", "rate")]
    output, status = project.audit("--lecture=dice.md", "--changed")
    assert (status, project.verdicts["guess_settles"]) == (1, "error")
    assert "the sentence with rate reads differently" in output


@pytest.mark.parametrize(("typed", "is_in_doubt"), [("2.49", False), ("0.0130", True)])
def test_a_cell_gets_extra_seeds_while_it_may_hold_and_the_table_stays_as_it_was(project, typed, is_in_doubt):
    project.edit("```python", "<!-- audit-table: course -->\n\n```python")
    assert project.run("tables", "dice.md").returncode == 0
    project.edit("0.0249 [0.00114, 0.152]", typed)
    assert project.audit("--lecture=dice.md", "-k", "course")[1] == 1
    claim, (table,) = project.by_name["course"], project.results["tables"]
    assert claim["verdict"] == ("seed-dependent" if is_in_doubt else "not-reproduced")
    assert (len(claim["seeds"]) > 16, claim["interval"][1] < 0.5) == (is_in_doubt, True)
    assert len(table["rows"][0][1]["values"]) == 8
