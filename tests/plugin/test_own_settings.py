"""Judging under the user's own settings, and playing with one experiment."""

import shlex

import numpy as np
import pytest

ARMS = '''

@dataclass(frozen=True, kw_only=True)
class Tuned(Learning):
    rate: float = assumed(0.5, "a guess")
    pair: tuple[float, float] = assumed((0.0, 1.0), "unused")
    turns: int = assumed(1, "unused")


TUNED = Experiment("tuned/plain", learn, Tuned, cost=0.01)
FAST = Experiment("tuned/fast", learn, Tuned, {"rate": assumed(0.9, "the control")}, cost=0.01)


@claim.trained(error="error", run=TUNED, fast=FAST)
def test_tuned(error, run, fast):
    """The guess is off by the printed amount."""
    judge.trained(error, np.median(run["error"][:, -500:], 1), MAGNITUDE, "error")


@claim.exact("averaging", s=Tuned)
def test_tuned_rate_is_small(s):
    """The rate is small."""
    judge.ordered(s.rate, "<", 0.1, "rate")
'''


@pytest.fixture
def tuned(project):
    project.edit("import Experiment,", "import Experiment, assumed,", file=project.claims)
    project.add_claims(ARMS)
    return project


def rate_of(project, name):
    rate = next(each for each in project.results["runs"][name]["settings"] if each["name"] == "rate")
    return rate["value"], rate["mark"]


def test_claims_are_judged_under_the_users_values_and_say_so(tuned):
    assert tuned.audit("-k", "tuned")[1] == 1
    output, status = tuned.audit("-k", "tuned", "--set", "tuned.rate=1e-2")
    assert (status, "under your own settings: tuned.rate=1e-2" in output) == (0, True), output
    assert (rate_of(tuned, "tuned/plain"), rate_of(tuned, "tuned/fast")) == (
        (0.01, "given"),
        (0.9, "assumed"),
    )
    assert "tuned.rate" in tuned.page.read_text(encoding="utf-8")
    again = shlex.split(tuned.by_name["tuned"]["command"])[1:]
    play = shlex.split(tuned.results["runs"]["tuned/plain"]["command"])[1:]
    assert (tuned.run(*again).returncode, b"0.01           given" in tuned.run(*play).stdout) == (0, True)


def test_a_committed_file_gives_them_too_and_the_command_line_comes_first(tuned):
    content = '[tuned]\nrate = 0.01\npair = [1, 2]\n\n["tuned/fast"]\nrate = 0.8\n'
    (tuned.folder / "claims/settings.toml").write_text(content, encoding="utf-8-sig", newline="\r\n")
    assert tuned.audit("-k", "tuned and not small")[1] == 0
    assert rate_of(tuned, "tuned/fast") == (0.8, "given")
    assert tuned.audit("-k", "tuned and not small", "--set=tuned.rate=0.5", "--set=tuned.pair=(3, 4)")[1] == 1


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("tuned.rolls=10", "the text states tuned.rolls, in line 27 of dice"),
        ("dice.rate=0.1", "the text states dice.rate, in line 26 of dice"),
        ("tuned.rat=1", "There are: tuned.pair, tuned.rate, tuned.turns"),
        ("rate=1", "There are: dice.SETTING, tuned.SETTING"),
        ("tuned.rate", "with = between them"),
        ("tuned.rate=fast", "rate cannot be fast"),
        ("tuned.rate=nan", "give a finite number"),
        ("tuned.turns=1.5", "turns cannot be 1.5"),
        ("tuned.pair=1", "pair cannot be"),
    ],
)
def test_a_value_that_cannot_be_given_is_refused(tuned, option, message):
    output, status = tuned.audit(f"--set={option}")
    assert (status, message in output) == (4, True), output


@pytest.mark.parametrize(("content", "message"), [("rate = 1", "under the name"), ("[tuned", "not TOML")])
def test_a_file_that_cannot_be_read_says_why(tuned, content, message):
    (tuned.folder / "claims/settings.toml").write_text(content, encoding="utf-8")
    output, status = tuned.audit()
    assert (status, message in output) == (4, True)


def test_run_lists_the_experiments_and_trains_one_under_any_setting(tuned):
    listed = tuned.run("run").stdout.decode().splitlines()
    assert [line.split()[0] for line in listed] == ["dice/learning", "tuned/fast", "tuned/plain"]
    done = tuned.run("run", "dice/learning", "--set", "rolls=50", "--seeds=3")
    folder = tuned.folder / "build/runs/dice/learning"
    errors = np.load(folder / "arrays.npz")["error"]
    assert (done.returncode, errors.shape, f"{errors[2, -1]:.4g}" in done.stdout.decode()) == (
        0,
        (3, 51),
        True,
    )
    assert (folder / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert not tuned.page.exists()


def test_run_shares_the_audits_cache(project):
    project.audit("-k", "settles")
    assert b"Training" not in project.run("run", "dice/learning").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tuned"], b"name one of tuned/fast, tuned/plain"),
        (["tuned/fast", "--set=lr=1"], b"it has faces, rolls"),
    ],
)
def test_run_names_what_there_is(tuned, words, message):
    done = tuned.run("run", *words)
    assert (done.returncode, message in done.stderr) == (2, True)
