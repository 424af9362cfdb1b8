"""Evidence in words, from checks that the judge itself has made."""

import re
from contextlib import suppress

import numpy as np
import pytest

from lecture_audit import judge
from lecture_audit.judge import evidence
from lecture_audit.ledger.figure import Figure
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE
from report import chances, checks
from report.strips import DOT, WIDTH, strip

NAN = float("nan")


def figure(text, value, unit=0.001, sense="equal", **more):
    return Figure("id", text, value, value, unit, sense, **more)


def made(compare, seeds=4):
    with evidence.collecting(evidence.Evidence(range(seeds))) as shown, suppress(evidence.Refuted):
        compare()
    share = shown.share
    counted = {"share": share.value, "interval": [share.low, share.high]} if share else {}
    return {
        "checks": shown.checks,
        "verdict": shown.verdict,
        "settled": shown.settled,
        "survey": None,
        "condition": shown.condition,
        "seeds": list(shown.seeds),
    } | counted


@pytest.mark.parametrize(
    ("compare", "sentence"),
    [
        (
            lambda: judge.exact(figure("0.742", 0.742), 0.74153, "W1"),
            "W1: the text prints 0.742, and we get 0.7415.",
        ),
        (
            lambda: judge.exact(figure("12.5%", 0.125), 0.25, "share"),
            "Share: the text prints 12.5%, but we get 25%.",
        ),
        (
            lambda: judge.exact(figure("10^{-13}", 1e-13, sense="at most"), 4.4e-16, "gap"),
            "Gap: the claim needs at most 1e−13, and we get 4.4e−16.",
        ),
        (
            lambda: judge.equal(0.902068 + 3e-12, 0.902068, "f(u)"),
            "f(u): the claim needs 0.9021, and we get that to within 3e−12.",
        ),
        (
            lambda: judge.equal(0.902068, 0.90207, "log-density"),
            "log-density: the claim needs 0.9021, but we get 0.9021, lower by 2e−6.",
        ),
        (
            lambda: judge.ordered(3.7e-12, "<", 0, "least value"),
            "Least value: the claim needs a value below 0, but we get 3.7e−12.",
        ),
        (
            lambda: judge.ordered([1, 5], ">=", 1, "slope"),
            "Slope: the claim needs at least 1, and we get 1, in the worst of 2 cases.",
        ),
        (
            lambda: judge.trained(figure("90.2%", 0.902), [0.34, 0.85, 0.9, 0.98], LARGE_SHARE, "share"),
            "Share: 3 of 4 runs came within 10 points of the printed 90.2%; they ranged from 34% to 98%.",
        ),
        (
            lambda: judge.trained(figure("0.02", 0.02), [0.01, 0.03, 0.5, NAN], MAGNITUDE, "error"),
            "Error: 2 of 4 runs came within a factor of 2 of the printed 0.02; they ranged from 0.01 to 0.5; "
            "1 diverged.",
        ),
        (
            lambda: judge.trained(figure("8", 8), [8, 8, 8, 7], COUNT, "modes"),
            "Modes: 3 of 4 runs gave the printed 8; they ranged from 7 to 8.",
        ),
        (
            lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")),
            "Lead: 3 of 4 runs were above 1.5; they ranged from 1 to 4.",
        ),
        (
            lambda: judge.conclusion(judge.compare([1, 2, 3, 4], "<", [2, 3, 4, 3], "loss")),
            "Loss: 3 of 4 runs were below the value that each is compared with (typically 3); they ranged "
            "from 1 to 4.",
        ),
        (
            lambda: judge.conclusion(
                *(judge.compare([1, 2, 3, 4], *way, "μ") for way in [(">", 1), ("<", 4)])
            ),
            "μ: 3 of 4 runs were above 1; they ranged from 1 to 4; 2 met the claim's other conditions too.",
        ),
        (
            lambda: judge.trained(
                figure("78%", 0.78, statistic="median"), [0.3, 0.7, 0.8, 1], LARGE_SHARE, "share"
            ),
            "Share: the text prints 78%, and the median of our 4 runs is 75%; they ranged from 30% to 100%.",
        ),
        (
            lambda: judge.exact(figure("3.5", 3.5, sense="at most", strict=True), 3.5, "mean"),
            "Mean: the claim needs a value below 3.5, but we get 3.5.",
        ),
    ],
)
def test_a_check_is_a_sentence_in_the_texts_units(compare, sentence):
    assert checks.sentence(checks.own(made(compare))[0]) == sentence


def test_the_condition_that_failed_is_the_one_that_is_shown():
    met, missed = (judge.compare([1, 2, 3, 4], ">", limit, f"above {limit}") for limit in (0, 3))
    assert checks.own(made(lambda: judge.conclusion(met, missed)))[0]["what"] == "above 3"


def test_a_tolerance_is_in_the_texts_units_too():
    claim = made(lambda: judge.trained(figure("50%", 0.5), [0.5] * 4, LARGE_SHARE, "share"))
    assert checks.tolerance(claim["checks"][0]) == "40% to 60% (a large share: ±10 points)"


def test_the_plot_has_a_dot_for_each_run_that_ended():
    plot = strip(
        made(lambda: judge.conclusion(judge.compare([1, 2, 300, NAN], ">", 1.5, "lead")))["checks"][0]
    )
    assert (plot.showing.count("M"), plot.missing.count("M"), plot.log) == (2, 1, True)
    assert (plot.ends, plot.band[1]) == (["1", "300"], WIDTH)


def test_a_run_with_a_limit_of_its_own_names_it_and_is_drawn_as_a_ratio():
    ordering = judge.compare([1, 2, 30_000, 4], ">", [2, 1, 3, 1], "loss", to="the GAN's")
    (check,) = made(lambda: judge.conclusion(ordering))["checks"]
    assert checks.sentence(check).startswith("Loss: 3 of 4 runs were above the GAN's (typically 1.5)")
    plot = strip(check)
    assert (plot.relative, plot.ends, plot.log) == ("divided by", ["0.5", "10000"], True)


def test_one_huge_value_does_not_crowd_the_others_into_a_blot():
    (check,) = made(lambda: judge.conclusion(judge.compare([-1e5, -9, 5, 400], ">", 0, "lead")))["checks"]
    plot = strip(check)
    places = [float(each) for each in re.findall(r"M([\d.]+)", plot.missing + plot.showing)]
    assert plot.log
    assert min(np.diff(places)) > DOT


def test_a_share_under_a_condition_says_so():
    def qualified():
        judge.conclusion(judge.compare([2, 2, 3, 4], ">", 1.5, "lead"))
        judge.needs(
            "it is warm", lambda: judge.conclusion(judge.compare([0, 0, 0, 1], ">", 1.5, "cold lead"))
        )

    claim = made(qualified)
    assert chances.sentence(claim).startswith("Under that condition, and with our settings you would get")
    assert chances.bars(claim)[0].label == "With the condition"


def test_a_share_of_one_outcome_says_how_many_runs_have_that_outcome():
    left = judge.compare([-1, -1, 1, 1], "<", 0, "drift")
    claim = made(lambda: judge.trained(figure("2", 2), [2, 2, 9, 9], MAGNITUDE, "size", branch=left))
    assert chances.sentence(claim).startswith(
        "With our settings, 2 of 4 runs have the outcome that this is about. Among those, you would get"
    )


def test_a_range_that_our_runs_do_not_fill_says_which_end():
    loose = Figure("id", "0–100%", 0, 1, 0.01)
    claim = made(lambda: judge.trained(loose, [0.5, 0.6, 0.9, 1], LARGE_SHARE, "share"))
    assert checks.sentence(checks.own(claim)[0]).startswith(
        "Share, against the range's low end: 0 of 4 runs were at most 10%"
    )


def test_the_recorded_runs_count_with_the_audits_own():
    (check,) = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")))["checks"]
    pooled = check | {"recorded": {"values": [0, 9], "shown": [False, True]}, "showing": 4, "runs": 6}
    assert checks.sentence(pooled) == "Lead: 4 of 6 runs were above 1.5; they ranged from 0 to 9."
    claim = {"checks": [pooled], "verdict": "seed-dependent", "interval": None}
    assert "own runs it is 3 of 4, and in those of the survey's record 1 of 2" in chances.small_print(claim)


def surveyed(matters):
    choices = [
        {"value": value, "showing": showing, "runs": 12}
        for value, showing in [(0.001, 11), (0.002, 9), (0.0002, 1)]
    ]
    setting = {"name": "lr", "chosen": 0.001, "matters": matters, "choices": choices}
    return {"study": "toy", "pooled": 24, "showing": 21, "runs": 36, "settings": [setting]}


@pytest.mark.parametrize(
    ("survey", "ending", "rows"),
    [
        (None, "no survey says how other settings would do.", []),
        (
            surveyed(False) | {"showing": 0},
            "none of the 36 runs over the settings that we surveyed shows it.",
            ["0 of 36"],
        ),
        (surveyed(False), "58% of runs show it, and no single setting stands out.", ["21 of 36"]),
        (
            surveyed(True),
            "58% of runs show it, most often with lr = 0.001 or 0.002.",
            ["21 of 36", "11 of 12", "9 of 12", "1 of 12"],
        ),
    ],
)
def test_how_often_a_reader_would_get_it_and_with_which_settings(survey, ending, rows):
    claim = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead"))) | {"survey": survey}
    assert chances.sentence(claim).startswith(
        "With our settings you would get this result in about 75% of runs; "
    )
    assert chances.sentence(claim).endswith(ending)
    assert [bar.count for bar in chances.bars(claim)] == ["3 of 4", *rows]
    assert "It holds from 80% up." in chances.small_print(claim)
    assert "more runs could change the verdict" in chances.small_print(claim)


def test_a_cell_that_was_written_from_other_seeds_says_so():
    (check,) = made(lambda: judge.exact(figure("0.03", 0.03), 0.03, "error"))["checks"]
    cell = check | {"measured": 0.05, "passing": None, "tolerance": "written from other seeds"}
    assert checks.sentence(cell) == "Error: the text prints 0.03, and we get 0.05 (written from other seeds)."
