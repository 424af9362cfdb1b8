"""Evidence in words, from checks that the judge itself has made."""

from contextlib import suppress

import pytest

from lecture_audit import judge
from lecture_audit.judge import evidence
from lecture_audit.ledger.figure import Figure
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE
from report import checks
from report.strips import WIDTH, strip

NAN = float("nan")


def figure(text, value, unit=0.001, sense="equal"):
    return Figure("id", text, value, value, unit, sense)


def made(compare, seeds=4):
    with evidence.collecting(evidence.Evidence(range(seeds))) as shown, suppress(evidence.Refuted):
        compare()
    return {"checks": shown.checks, "verdict": shown.verdict}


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
            "Slope: the claim needs at least 1, and we get 1, in the closest of 2 cases.",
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
