"""Someone else's project: finding its suite, importing its code, and pytest's habits."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from lecture_audit import BUILT_IN, __version__
from lecture_audit.model import results
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import find_suite, suite_named_by
from lecture_audit.plugin.options import asks_for_sweep
from lecture_audit.train.device import has_kernels
from tests.conftest import COMMAND

QUICK = ("-m", "not slow")
HEAD = 'from lecture_audit import Claims, judge\n\nclaim = Claims("dice")\n'
MEAN = '''
@claim.exact(mean="mean")
def test_mean(mean):
    """The mean is as printed."""
    judge.exact(mean, {}, "mean")
'''
DRAWN = '''
from hypothesis import given, strategies as st

@claim.identity("averaging")
@given(x=st.floats(-1e6, 1e6))
def test_drawn(x):
    """Its closest call depends on every example."""
    judge.ordered(x % 1000, "<=", 1000, "remainder")
'''


def printed(done):
    return done.stdout.decode() + done.stderr.decode()


def test_one_rule_finds_the_suite(project, tmp_path, monkeypatch):
    own, inner = project.folder / "claims", project.folder / "parabola/claims"
    assert (find_suite().claims, find_suite("parabola").claims) == (own, inner)
    assert suite_named_by(["-q", "parabola/claims/test_parabola.py::test_x"]).claims == inner
    assert suite_named_by(["dice.md", "parabola/lib"]) is None
    with pytest.raises(Unusable, match="one suite at a time"):
        suite_named_by(["claims", "parabola"])
    monkeypatch.chdir("parabola/lib")
    assert find_suite().claims == inner
    (tmp_path / "claims").mkdir()
    monkeypatch.chdir(tmp_path)
    assert find_suite().claims == BUILT_IN / "claims"


def test_a_project_with_its_own_lib_and_fixtures_and_a_chinese_text(project, monkeypatch):
    monkeypatch.chdir("parabola")
    done = project.run("--lecture", "抛物线.md", "--device=cpu")
    assert done.returncode == 0, printed(done)
    assert [each.verdict for each in results.load(Path("build/report")).claims] == ["holds"] * 3
    project.edit("0.089", "0.098", file=Path("抛物线.md"))
    status, output = project.command("check", "抛物线.md")
    assert (status, "changed" in output, "0.098" in output) == (1, True, True)


def test_claims_of_one_name_are_all_reported(project):
    Path("claims/test_a.py").write_text(HEAD + MEAN.format(9))
    in_class = "class TestAgain:\n" + re.sub("(?m)^(?=.)", "    ", MEAN.format(3.5)).replace(
        "(mean):", "(self, mean):"
    )
    Path("claims/test_b.py").write_text(HEAD + MEAN.format(3.5) + in_class)
    done = project.run("claims/test_a.py", "claims/test_b.py")
    judged = {
        each["id"]: each["verdict"] for each in project.results["claims"] if each["verdict"] != "not-run"
    }
    assert (done.returncode, judged) == (
        1,
        {
            "claims/test_a.py::test_mean": "refuted",
            "claims/test_b.py::test_mean": "holds",
            "claims/test_b.py::TestAgain::test_mean": "holds",
        },
    )


def test_a_failure_has_a_true_path_and_last_failed_passes_after_the_repair(project, monkeypatch):
    file = project.folder / "claims/test_a.py"
    file.write_text(HEAD + MEAN.format(9))
    monkeypatch.chdir("claims")
    (path,) = re.findall(r"(?m)^FAILED (.*?)::", printed(project.run(*QUICK)))
    assert Path(path).resolve() == file
    file.write_text(HEAD + MEAN.format(3.5))
    done = project.run("--lf")
    assert (done.returncode, "1 passed" in printed(done)) == (0, True)


def test_plain_pytest_runs_a_ledgers_test_alone(project):
    Path("conftest.py").write_text('pytest_plugins = ["lecture_audit.plugin"]')
    done = subprocess.run([sys.executable, "-m", "pytest", "claims/dice.ledger.toml"], capture_output=True)
    assert (done.returncode, "1 passed" in printed(done)) == (0, True)


def test_one_document_of_two(project):
    shutil.copy("parabola/claims/parabola.ledger.toml", "claims")
    shutil.copy("parabola/抛物线.md", ".")
    assert project.audit(*QUICK)[1] == 1  # No claim rests on the new ledger.
    assert project.audit(*QUICK, "--document=dice")[1] == 0
    assert list(project.results["documents"]) == ["dice"]
    assert "only dice was audited" in project.results["partial"][0]


def test_the_reports_command_gives_the_evidence_shown(project, tmp_path):
    Path("claims/test_a.py").write_text(HEAD + DRAWN)
    Path("claims/test_b.py").write_text(f"CONSTANTS = {[999 + each / 100 for each in range(99)]}")
    project.edit("0.854", "0.999")
    text = shutil.move("dice.md", tmp_path)
    project.audit(*QUICK, f"--lecture={text}", fresh=True)
    whole = project.results
    for name in ("drawn", "table[4]", "averaging_divides_by_the_root"):
        claim = project.by_name[name]
        project.run(*shlex.split(claim["command"])[1:], fresh=name == "drawn")
        assert claim in json.loads(Path("build/rerun/results.json").read_bytes())["claims"]
    assert project.results == whole


def test_the_author_adds_a_claim_to_a_copy_of_the_built_in_suite(project, tmp_path, monkeypatch):
    (tmp_path / "ledgers").mkdir()
    ledger = (BUILT_IN / "claims/lecture10.ledger.toml").read_bytes() + b"# mine\n"
    (tmp_path / "ledgers/lecture10.ledger.toml").write_bytes(ledger)
    monkeypatch.chdir(tmp_path)
    assert [project.command("copy")[0] for _ in range(2)] == [0, 2]
    assert Path("claims/lecture10.ledger.toml").read_bytes() == ledger
    claim = MEAN.format(1 / 8).replace('mean="mean"', 'mean="bigan.chance"')
    Path("claims/test_mine.py").write_text(HEAD.replace("dice", "lecture10") + claim)
    done = project.run("-k", "test_mine or accounted_for", "--document=lecture10")
    assert (done.returncode, "2 passed" in printed(done)) == (0, True), printed(done)


def test_an_edit_of_a_data_file_trains_again(project):
    Path("offset.txt").write_text("0")
    project.edit(
        "def learn(", 'OFFSET = float(open("offset.txt").read())\n\n\ndef learn(', file=project.claims
    )
    project.edit('{"error": abs(', '{"error": OFFSET + abs(', file=project.claims)
    assert project.audit("-k", "settles")[1] == 0
    assert "Training" not in project.audit("-k", "settles")[0]
    Path("offset.txt").write_text("9")
    assert (project.audit("-k", "settles")[1], project.verdicts["guess_settles"]) == (1, "not-reproduced")


@pytest.mark.skipif(not shutil.which("taskset"), reason="there is no taskset")
def test_auto_counts_only_the_cores_that_may_be_used(project):
    command = [
        "taskset",
        "-c",
        str(min(os.sched_getaffinity(0))),
        COMMAND,
        "-n",
        "auto",
        "-k",
        "accounted_for",
    ]
    assert "1/1 worker" in printed(subprocess.run(command, capture_output=True))


@pytest.mark.parametrize(
    ("marks", "sweep"),
    [("gpu", True), ("slow and gpu", True), ("not gpu", False), ("not (slow or gpu)", False), ("", False)],
)
def test_what_asks_for_the_sweep(marks, sweep):
    assert asks_for_sweep(marks) == sweep


@pytest.mark.parametrize(
    ("card", "usable"), [((6, 1), False), ((7, 0), False), ((8, 9), True), ((11, 0), False), ((13, 0), True)]
)
def test_a_card_needs_kernels_in_the_build(card, usable):
    assert has_kernels(["sm_75", "sm_86", "sm_90a", "sm_120", "compute_120"], card) == usable


def test_an_audit_needs_no_installed_package_for_its_version(project, monkeypatch):
    def version(name):
        if name == "lecture-audit":
            raise metadata.PackageNotFoundError(name)
        return metadata.version(name)

    monkeypatch.setattr("lecture_audit.plugin.publishing.version", version)
    assert project.audit("-k", "one_roll")[1] == 0
    assert project.results["environment"]["versions"]["lecture-audit"] == __version__
