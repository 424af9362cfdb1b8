"""Runs that were finished elsewhere, audited from a file."""

import pytest

CLAIM = '''

from lecture_audit import Finished


@claim.trained(error="error", runs=Finished("{name}"))
def test_finished(error, runs):
    """The guess is off by the printed amount."""
    judge.trained(error, runs["error"], MAGNITUDE, "error")
'''


def audited(project, name, content, *options):
    project.add_claims(CLAIM.format(name=name))
    if content is not None:
        (project.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    output, status = project.audit("-k", "finished", *options)
    return status, project.by_name["finished"], output


@pytest.mark.parametrize(
    ("name", "content", "verdict", "runs"),
    [
        ("runs.csv", "seed,error\n7,0.07\n8,0.09\n9,0.3\n", "holds", 3),
        ("runs.csv", "error\n0.07", "holds", 1),
        ("runs.csv", "name, error\r\n甲, 0.07\r\n乙, 9e-2\r\n,\r\n\r\n".encode("utf-8-sig"), "holds", 2),
        ("runs.CSV", "名字,error\n第一次,0.07\n".encode("gb18030"), "holds", 1),
        ("runs.csv", "seed,error\n7,0.07\n8,\n9,nan\n", "seed-dependent", 3),
        ("runs.csv", "seed,error\n7,0.7\n8,0.9\n9,0.8\n", "not-reproduced", 3),
        ("runs.json", '[{"error": 0.07}, {"error": 0.09}, {"error": null}]', "holds", 3),
    ],
)
def test_all_the_runs_are_judged_however_few(project, name, content, verdict, runs):
    status, claim, output = audited(project, name, content, "--seeds=20", "--first-seed=100")
    assert (status, claim["verdict"], claim["own"]["runs"]) == (int(verdict != "holds"), verdict, runs), (
        output
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("runs.csv", None, "No such file"),
        ("runs.csv", "seed,error\n", "a line for each run"),
        ("runs.csv", 'error\n""\n', "a line for each run"),
        ("runs.csv", "seed,loss\n1,0.07\n", "has no 'error': its names are 'seed', 'loss'"),
        ("runs.csv", "seed;error\n1;0,07\n", "separate both by commas"),
        ("runs.csv", "seed,error\n1,7%\n", "needs plain numbers"),
        ("runs.csv", "seed,step,error\n1,1,0.07\n1,2,0.07\n", "a seed has several lines"),
        ("runs.json", '{"error": [0.07]}', "a list of objects"),
        ("runs.json", "[{", "runs.json: Expecting"),
    ],
)
def test_a_file_that_is_unclear_is_an_error_that_names_the_cause(project, name, content, message):
    status, claim, output = audited(project, name, content)
    assert (status, claim["verdict"], message in output) == (1, "error", True), output
