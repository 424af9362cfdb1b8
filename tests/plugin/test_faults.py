"""Audits that are killed, interrupted, run at once, or sent to a cluster."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

# Each stack notes its process and seeds in calls/. The second waits for as long as the file "hold" exists.
EXPERIMENT = """
import os, pathlib, time
from dataclasses import dataclass
from lecture_audit.settings import Experiment

@dataclass(frozen=True)
class Nothing:
    pass

def wait(s, seeds, device):
    pathlib.Path("calls", f"{seeds[0]}-{os.getpid()}").touch()
    while seeds[0] and os.path.exists("hold"):
        time.sleep(0.05)
    return {"value": [seed**0.5 for seed in seeds]}

WAITING = Experiment("waiting", wait, Nothing, seeds=4, stack=2)

def break_down(s, seeds, device):
    raise ValueError("out of order")

BROKEN = Experiment("broken", break_down, Nothing, seeds=2, cost=9)
"""
CLAIM = '''

from held import WAITING


@claim.trained("averaging", run=WAITING)
def test_held(run):
    """It waits."""
    judge.conclusion(judge.compare(run["value"], ">=", 0, "value"))
'''
BROKEN_CLAIM = CLAIM.replace("WAITING", "BROKEN").replace("test_held", "test_broken")
WAITING_WORKER = '''

@claim.exact("averaging")
def test_stuck():
    """It waits in its worker."""
    import held

    held.wait(None, [7], "cpu")
    judge.equal(1, 1, "one")
'''


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def trainers(first_seed):
    return [int(path.name.split("-")[1]) for path in Path("calls").glob(f"{first_seed}-*")]


@pytest.fixture
def held(project):
    Path("held.py").write_text(EXPERIMENT)
    Path("calls").mkdir()
    Path("hold").touch()
    project.add_claims(CLAIM)
    yield project
    Path("hold").unlink(missing_ok=True)


def midway(project, *options):
    """An audit whose first stack is cached, and whose second is being trained."""
    audit = project.start("-k", "held", *options)
    until(lambda: trainers(2) and len(list(Path(os.environ["LECTURE_AUDIT_CACHE"]).glob("*/*.run"))) == 2)
    return audit


@pytest.mark.parametrize(
    ("workers", "stop"),
    [
        ("0", lambda audit: os.killpg(audit.pid, signal.SIGINT)),
        ("2", lambda audit: os.killpg(audit.pid, signal.SIGINT)),
        ("0", lambda audit: audit.terminate()),
        ("2", lambda audit: audit.terminate()),
        ("0", lambda audit: audit.kill()),
    ],
    ids=["ctrl-c", "ctrl-c with workers", "sigterm", "sigterm with workers", "sigkill"],
)
def test_a_stopped_audit_is_incomplete_and_resumes(held, workers, stop):
    held.audit("-k", "one_roll")
    assert held.results["complete"]
    audit = midway(held, "-n", workers)
    stop(audit)
    audit.communicate(timeout=120)
    until(lambda: not is_running(trainers(2)[0]))
    assert (audit.returncode != 0, held.results["complete"]) == (True, False)
    assert "did not finish" in held.page.read_text(encoding="utf-8")
    Path("hold").unlink()
    assert held.audit("-k", "held")[1] == 0
    assert (len(trainers(0)), len(trainers(2))) == (1, 2)


def test_a_killed_trainer_fails_only_the_claims_that_need_its_stack(held):
    audit = held.start("-k", "held or settles or one_roll")
    os.kill(until(lambda: trainers(2))[0], signal.SIGKILL)
    audit.communicate(timeout=120)
    assert audit.returncode == 1
    assert [held.verdicts[name] for name in ("held", "guess_settles", "one_roll")] == [
        "error",
        "holds",
        "holds",
    ]
    Path("hold").unlink()
    assert held.audit("-k", "held")[1] == 0
    assert len(trainers(0)) == 1


def test_a_killed_worker_is_no_pass(held):
    held.add_claims(WAITING_WORKER)
    audit = held.start("-k", "stuck", "-n", "1")
    os.kill(until(lambda: trainers(7))[0], signal.SIGKILL)
    Path("hold").unlink()
    audit.communicate(timeout=120)
    assert (audit.returncode, held.results["complete"], held.verdicts["stuck"]) == (1, False, "error")


def test_the_first_report_does_not_wait_for_training(held):
    audit = held.start("-k", "held or one_roll", "-n", "2")
    until(lambda: "First report" in audit.stdout.readline())
    assert (held.verdicts["one_roll"], held.by_name["held"]["pending"]) == ("holds", True)
    assert not held.results["complete"]
    Path("hold").unlink()
    audit.communicate(timeout=120)
    assert (audit.returncode, held.results["complete"], held.verdicts["held"]) == (0, True, "holds")


def test_the_first_failure_ends_the_audit_though_a_worker_waits(held):
    held.edit("judge.exact(mean, rolls.mean()", "judge.exact(mean, 0", file=held.claims)
    assert held.audit("-x", "-n", "2")[1] != 0
    assert (held.verdicts["one_roll"], held.verdicts["held"]) == ("refuted", "not-run")


def test_two_audits_share_the_cache(held):
    first, second = midway(held), held.start("-k", "held", "--report-dir=second")
    until(lambda: "Training" in second.stdout.readline())
    Path("hold").unlink()
    assert [(each.communicate(timeout=120), each.returncode)[1] for each in (first, second)] == [0, 0]
    assert (len(trainers(0)), len(trainers(2))) == (1, 1)


def test_a_cache_that_cannot_be_made_is_named(held, monkeypatch):
    monkeypatch.setenv("LECTURE_AUDIT_CACHE", str(held.text / "cache"))
    output, status = held.audit("-k", "held")
    assert (status, "cannot write to the run cache" in output, "Traceback" in output) == (1, True, False)


@pytest.fixture
def cluster(held):
    """A scheduler on loopback, and a function that starts a worker with the code in a folder."""
    distributed = pytest.importorskip("distributed")
    workers = []
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local:

        def start_worker(code):
            options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
            command = [
                sys.executable,
                "-P",
                "-m",
                "distributed.cli.dask_worker",
                local.scheduler_address,
                *options,
            ]
            environment = os.environ | {"PYTHONPATH": str(code), "LECTURE_AUDIT_CACHE": os.devnull}
            workers.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            return workers[-1].pid

        yield f"--scheduler={local.scheduler_address}", start_worker
        for worker in workers:
            worker.kill()
            worker.wait()


def test_a_cluster_gives_the_local_results_though_a_worker_dies(held, cluster, monkeypatch):
    scheduler, start_worker = cluster
    workers = {start_worker(held.folder), start_worker(held.folder)}
    audit = held.start("-k", "held", "-n", "2", scheduler)
    (victim,) = until(lambda: trainers(2))
    assert victim in workers
    os.kill(victim, signal.SIGKILL)
    Path("hold").unlink()
    assert (audit.communicate(timeout=120), audit.returncode)[1] == 0
    assert {*trainers(2)} == workers
    remote = held.by_name["held"]["checks"]
    monkeypatch.setenv("LECTURE_AUDIT_CACHE", str(held.folder / "other cache"))
    held.audit("-k", "held")
    assert held.by_name["held"]["checks"] == remote


@pytest.mark.parametrize("where", ["here", "cluster"])
def test_a_run_that_raises_fails_only_its_own_claims(held, request, where):
    options = []
    if where == "cluster":
        scheduler, start_worker = request.getfixturevalue("cluster")
        start_worker(held.folder)
        options.append(scheduler)
    held.add_claims(BROKEN_CLAIM)
    Path("hold").unlink()
    output, status = held.audit(*options)
    assert (status, [name for name, claim in held.by_name.items() if claim["failed"]]) == (1, ["broken"])
    assert held.by_name["broken"]["message"] == "training broken failed: ValueError: out of order"
    assert f'File "{held.folder / "held.py"}", line' in output
    assert "127.0.0.1" not in held.page.read_text(encoding="utf-8")


def test_a_worker_with_other_code_is_refused(held, cluster):
    scheduler, start_worker = cluster
    Path("other").mkdir()
    Path("other/held.py").write_text(EXPERIMENT.replace("**0.5", "**0.6"))
    start_worker(held.folder / "other")
    output, status = held.audit("-k", "held", scheduler)
    assert (status, "has other code" in output, trainers(0)) == (1, True, [])
