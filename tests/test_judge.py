"""Each comparison, with inputs that must pass and inputs that must not."""

from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from scipy.stats import binomtest, norm

from lecture_audit import judge
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.ledger.figure import Figure
from lecture_audit.text.senses import Meaning
from lecture_audit.text.values import value_of
from lecture_audit.tolerances import COUNT, LARGE_SHARE, MAGNITUDE, POSITION


def figure(printed, sense="equal", **more):
    value = value_of(printed)
    return replace(Figure.of("x", printed, value, Meaning(sense)), **more)


def verdict(comparison, *arguments, seeds=0, **options):
    with collecting(Evidence(range(seeds))) as shown:
        try:
            comparison(*arguments, **options)
        except Refuted:
            assert shown.verdict == "refuted"
    return shown.verdict


@pytest.mark.parametrize(
    ("printed", "sense", "inside", "outside"),
    [
        ("−0.84", "equal", [-0.8449, -0.835], [-0.8451, -0.83, 0.84]),
        ("0.840", "equal", [0.8404], [0.841]),
        ("12.5%", "equal", [0.1254], [0.126, 12.5]),
        ("1/4", "equal", [0.25], [0.2501]),
        ("1.3–2.5", "equal", [1.26, 2.54], [1.24, 2.56]),
        ("1e-13", "at most", [0, 1e-13], [1.1e-13, inf]),
        ("2", "at least", [2, 50], [1.9]),
        ("100", "about", [81, 119], [79, 121]),
    ],
)
def test_exact(printed, sense, inside, outside):
    assert {verdict(judge.exact, figure(printed, sense), each, "x") for each in inside} == {"holds"}
    assert {verdict(judge.exact, figure(printed, sense), each, "x") for each in outside} == {"refuted"}


@pytest.mark.parametrize("measured", [3.5, 3.5 - 4e-16, 3.5 + 4e-16])
@pytest.mark.parametrize("sense", ["at most", "at least"])
@pytest.mark.parametrize(
    "comparison", [judge.exact, lambda bound, value, what: judge.equal(value, bound, what)]
)
def test_only_a_strict_bound_rules_out_the_value_itself(comparison, sense, measured):
    assert verdict(comparison, figure("3.5", sense), measured, "x") == "holds"
    assert verdict(comparison, figure("3.5", sense, strict=True), measured, "x") == "refuted"


def test_a_strict_bound_of_zero():
    assert verdict(judge.exact, figure("0", "at least", strict=True), 0, "x") == "refuted"


def test_an_exact_value_lies_within_the_printed_spread():
    verdicts = [verdict(judge.exact, figure("3.5 ± 0.2"), each, "x") for each in (3.7, 3.3, 3.8)]
    assert verdicts == ["holds", "holds", "refuted"]


@pytest.mark.parametrize(
    "comparison",
    [
        lambda printed, value: judge.exact(printed, value, "x"),
        lambda printed, value: judge.sampled(printed, value, 0.001, "x"),
        lambda printed, value: judge.trained(printed, value * np.array([0.9, 1, 1.1]), MAGNITUDE, "x"),
        lambda printed, value: judge.plausible(printed, value * np.array([0.9, 1, 1.1]), MAGNITUDE, "x"),
    ],
    ids=["exact", "sampled", "trained", "plausible"],
)
@pytest.mark.parametrize(
    ("printed", "value", "holds"),
    [
        ("90 ± 80%", 0.125, False),
        ("9 ± 9", 0.742, False),
        ("0.742 ± 5", 0.742, False),
        ("0–100%", 0.125, False),
        ("0.01–0.8", 0.742, False),
        ("0.7–80", 0.742, False),
        ("0.74 ± 0.05", 0.742, True),
        ("10–15%", 0.125, True),
    ],
)
def test_every_range_and_plus_minus_must_be_tight(comparison, printed, value, holds):
    assert (verdict(comparison, figure(printed), value, seeds=3) == "holds") == holds


def test_a_figure_that_is_meant_exactly_must_be_tight_too():
    assert [verdict(judge.equal, 0.742, figure(each), "x") for each in ("9 ± 9", "0.7 ± 0.1")] == [
        "refuted",
        "holds",
    ]


def test_several_values_may_fill_a_wide_range():
    verdicts = [verdict(judge.exact, figure("1–100"), each, "x") for each in ([1.2, 80], [10, 20])]
    assert verdicts == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("printed", "value", "expected"),
    [
        ("3", 3.5, "refuted"),
        ("-3", -3.5, "refuted"),
        ("4", 3.5, "holds"),
        ("3", 3.49, "holds"),
        ("3", 2.5, "holds"),
        ("2", 2.5, "holds"),
    ],
)
def test_a_half_rounds_up_or_to_the_even_number(printed, value, expected):
    assert verdict(judge.exact, figure(printed), value, "x") == expected


def test_a_figure_from_a_grid_may_be_one_unit_off():
    verdicts = [verdict(judge.exact, figure("1.777"), each, "x", from_grid=True) for each in (1.7784, 1.7786)]
    assert verdicts == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("comparison", "arguments", "expected"),
    [
        (judge.equal, ([1, inf], [1 + 1e-12, inf], "x"), "holds"),
        (judge.equal, ([1, 2], [1, 2 + 1e-7], "x"), "refuted"),
        (judge.equal, (1e300, inf, "x"), "refuted"),
        (judge.ordered, (1 + 1e-12, "<=", 1, "x"), "holds"),
        (judge.ordered, (-1e-16, "<", 0, "x"), "refuted"),
        (judge.ordered, (inf, "<", inf, "x"), "refuted"),
        (judge.ordered, (-inf, ">", -inf, "x"), "refuted"),
        (judge.ordered, ([-inf, 0], "<", inf, "x"), "holds"),
        (judge.ordered, ([3, 1], ">", 2, "x"), "refuted"),
        (judge.sampled, (1.0, 1.38, 0.1, "x"), "holds"),
        (judge.sampled, (1.0, 1.40, 0.1, "x"), "refuted"),
    ],
)
def test_comparisons(comparison, arguments, expected):
    assert verdict(comparison, *arguments) == expected


@pytest.mark.parametrize(
    ("comparison", "arguments"),
    [
        (judge.equal, ([1, nan], 1, "x")),
        (judge.equal, ([], [], "x")),
        (judge.ordered, (0, "<", nan, "x")),
        (judge.exact, (figure("1", "at most"), nan, "x")),
        (judge.sampled, (1.0, 5.0, inf, "x")),
        (judge.needs, ("a condition", lambda: judge.equal(1, 1, "x"))),
        (judge.trained, (figure("1"), [1, 1], MAGNITUDE, "x")),
    ],
)
def test_missing_evidence_is_neither_a_pass_nor_a_refutation(comparison, arguments):
    with pytest.raises((ValueError, FloatingPointError)):
        verdict(comparison, *arguments, seeds=3)


def test_a_loose_tolerance_needs_a_reason():
    with pytest.raises(ValueError, match="say why"):
        verdict(judge.equal, 1, 1, "x", within=0.1)


def test_qualified_needs_both_halves():
    def counterexample():
        judge.needs("a condition", lambda: judge.equal(1, 2, "without"))

    assert verdict(counterexample) == "error"
    assert verdict(lambda: (judge.equal(1, 1, "with"), counterexample())) == "qualified"


@pytest.mark.parametrize(
    ("quantity", "printed", "expected"),
    [
        (LARGE_SHARE, "90%", (0.8, 1.0)),
        (MAGNITUDE, "0.02", (0.01, 0.04)),
        (MAGNITUDE, "−2", (-4, -1)),
        (MAGNITUDE, "1–3", (0.5, 6)),
        (POSITION, "−0.84", (-0.89, -0.79)),
        (POSITION, "−4", (-4.2, -3.8)),
        (COUNT, "8", (8, 8)),
    ],
)
def test_tolerances(quantity, printed, expected):
    assert quantity.around(figure(printed).low, figure(printed).high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "as_figure", "as_conclusion"),
    [
        ([1, 1, 1, 1, 9], "holds", "holds"),
        ([1, 1, 1, 9, 9], "holds", "seed-dependent"),
        ([1, 1, 9, 9], "holds", "seed-dependent"),
        ([1, 1, nan, nan, -inf], "seed-dependent", "seed-dependent"),
        ([nan, 9, 9], "not-reproduced", "not-reproduced"),
        ([1] * 3 + [9] * 27, "seed-dependent", "seed-dependent"),
        ([1] * 3 + [9] * 28, "not-reproduced", "not-reproduced"),
    ],
)
def test_counting_seeds(values, as_figure, as_conclusion):
    assert verdict(judge.trained, figure("1"), values, MAGNITUDE, "x", seeds=len(values)) == as_figure
    assert verdict(judge.conclusion, judge.compare(values, "<", 2, "x"), seeds=len(values)) == as_conclusion


def test_a_seed_must_meet_every_condition_at_once():
    first, second = (judge.compare(values, ">", 0, "x") for values in ([1, 0], [0, 1]))
    assert verdict(judge.conclusion, first, second, seeds=2) == "not-reproduced"


@pytest.mark.parametrize(
    ("values", "expected"),
    [([-4, 4, 4, 4], "holds"), ([4, 4, 4, 4], "not-reproduced"), ([-4, nan, nan, 4], "seed-dependent")],
)
def test_a_branch_is_judged_on_its_own_seeds_and_the_diverged(values, expected):
    left = judge.compare(np.array(values), "<", 0, "left")
    assert verdict(judge.trained, figure("−4"), values, POSITION, "x", branch=left, seeds=4) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([0.85] * 3, "holds"), ([0.1, 0.2, 0.85], "seed-dependent"), ([0.1, 0.2, nan], "not-reproduced")],
)
def test_what_is_said_of_single_runs_is_on_the_same_scale(values, expected):
    assert verdict(judge.plausible, figure("88%"), values, LARGE_SHARE, "x", seeds=3) == expected
    assert verdict(judge.sometimes, judge.compare(values, ">", 0.5, "x"), seeds=3) == expected


def test_only_what_is_said_of_single_runs_may_be_seed_dependent_without_a_mark():
    with collecting(Evidence(range(2))) as shown:
        judge.sometimes(judge.compare([0, 1], ">", 0.5, "x"))
        assert (shown.falls_short("holds"), shown.falls_short("holds", edited=True)) == (False, True)
        judge.conclusion(judge.compare([0, 1], ">", 0.5, "y"))
        assert (shown.falls_short("holds"), shown.falls_short("seed-dependent")) == (True, False)
        judge.sometimes(judge.compare([0, 0], ">", 0.5, "z"))
        assert (shown.falls_short("seed-dependent"), shown.falls_short("not-reproduced")) == (True, False)


@pytest.mark.parametrize("values", [[1, 1, 1], [1, 0], [nan, nan, 0], []])
def test_a_control_that_does_not_fail_leaves_no_evidence(values):
    with pytest.raises(ValueError, match="should fail"):
        verdict(judge.control, "a blob", judge.compare(values, ">", 0.5, "x"))


def test_a_control_alone_shows_nothing():
    assert verdict(judge.control, "a blob", judge.compare([0, 0, 1], ">", 0.5, "x")) == "error"


@pytest.mark.parametrize(
    ("without", "expected"), [([0] * 5, "qualified"), ([0, 0, 1, 1, 1], "qualified"), ([1] * 5, "holds")]
)
def test_a_trained_claim_is_qualified_where_its_counterexample_falls_short(without, expected):
    def claim():
        judge.conclusion(judge.compare([1] * 5, ">", 0.5, "x"))
        judge.needs("it is smooth", lambda: judge.conclusion(judge.compare(without, ">", 0.5, "x")))

    assert verdict(claim, seeds=5) == expected


@pytest.mark.parametrize(
    ("showing", "runs", "as_figure", "as_conclusion"),
    [
        (5, 5, True, False),
        (29, 29, True, True),
        (27, 29, True, False),
        (8, 29, True, True),
        (0, 28, False, False),
        (0, 29, True, True),
        (15, 29, False, True),
    ],
)
def test_a_verdict_is_settled_when_the_interval_gives_no_other(showing, runs, as_figure, as_conclusion):
    values = [1] * showing + [9] * (runs - showing)
    with collecting(Evidence(range(runs))) as by_figure:
        judge.trained(figure("1"), values, MAGNITUDE, "x")
    with collecting(Evidence(range(runs))) as by_conclusion:
        judge.conclusion(judge.compare(values, "<", 2, "x"))
    assert (by_figure.settled, by_conclusion.settled) == (as_figure, as_conclusion)
    assert by_figure.main_tally.weighing.pooled.interval == pytest.approx(
        binomtest(showing, runs).proportion_ci(0.9)
    )


def test_no_run_has_to_show_two_anecdotes_at_once():
    with collecting(Evidence(range(4))) as shown:
        judge.sometimes(judge.compare([0, 0, 0, 1], "<", 0.5, "left"))
        judge.sometimes(judge.compare([0, 0, 0, 1], ">", 0.5, "right"))
    assert shown.main_tally.weighing.pooled.value == 0.25


def test_a_qualified_verdict_is_settled_only_if_its_counterexample_is():
    def settled(without):
        with collecting(Evidence(range(30))) as shown:
            judge.conclusion(judge.compare([1] * 30, ">", 0.5, "x"))
            judge.needs("it is smooth", lambda: judge.conclusion(judge.compare(without, ">", 0.5, "x")))
        assert (shown.verdict, shown.main_tally.weighing.pooled.value) == ("qualified", 1)
        return shown.settled

    assert settled([0] * 20 + [1] * 10)
    assert not settled([0] * 7 + [1] * 23)


# Fewer than half of these lie within ten points of their median, 78%. Their mean is 72% and their σ 22%.
WIDE = [0.34, 0.4, 0.5, 0.55, 0.62, 0.76, 0.8, 0.91, 0.92, 0.95, 0.96, 0.98]


@pytest.mark.parametrize(
    ("printed", "more", "holds"),
    [
        ("78%", {}, False),
        ("78%", {"statistic": "median"}, True),
        ("95%", {"statistic": "median"}, False),
        ("72%", {"statistic": "mean"}, True),
        ("85%", {"statistic": "mean"}, False),
        ("72% ± 22%", {}, True),
        ("72% ± 2%", {}, False),
        ("72% ± 60%", {}, False),
        ("50% ± 22%", {}, False),
        ("34–98%", {}, True),
        ("34–98%", {"seeds": 12}, True),
        ("0–100%", {}, False),
        ("0–100%", {"seeds": 12}, False),
        ("70–90%", {"seeds": 2}, True),
        ("70–90%", {"seeds": 12}, False),
    ],
)
def test_summaries_are_judged_as_statistics(printed, more, holds):
    assert (
        verdict(judge.trained, figure(printed, **more), WIDE, LARGE_SHARE, "x", seeds=12) == "holds"
    ) == holds


def test_a_range_for_single_seeds_must_be_tight_too():
    assert verdict(judge.plausible, figure("0–100%"), WIDE, LARGE_SHARE, "x", seeds=12) == "not-reproduced"


@pytest.mark.parametrize(
    ("printed", "holds"), [("几千到三万多", True), ("2000 到 40000", False), ("几千", True)]
)
def test_a_vague_end_is_reached_where_it_may_begin(printed, holds):
    assert (
        verdict(judge.trained, figure(printed), [8000, 16000], MAGNITUDE, "x", seeds=2) == "holds"
    ) == holds


def test_a_range_over_checkpoints_is_reached_by_any_of_them():
    arguments = figure("1–100"), [10, 10], MAGNITUDE, "x"
    assert verdict(judge.trained, *arguments, seeds=2) == "not-reproduced"
    assert verdict(judge.trained, *arguments, seeds=2, among=[[1, 10, 90], [3, 10, 20]]) == "holds"


def test_a_run_that_diverged_counts_against_a_summary():
    values = [1, 1, nan, nan, nan]
    assert verdict(judge.trained, figure("1", statistic="median"), values, MAGNITUDE, "x", seeds=5) != "holds"


def spread_evenly(runs):
    """Give so many values that follow a log-normal law with a median of 0.073."""
    return 0.073 * np.exp(0.35 * norm.ppf((np.arange(runs) + 0.5) / runs))


@pytest.mark.parametrize("statistic", ["median", "mean"])
@pytest.mark.parametrize(
    ("printed", "texts_seeds", "runs", "holds"),
    [
        ("0.145", None, 40, False),
        ("0.095", None, 40, True),
        ("0.095", 40, 10, True),
        ("0.095", 40, 400, False),
        ("0.077", 40, 400, True),
        ("0.2", None, 2, False),
    ],
)
def test_a_summary_is_judged_by_a_sampling_error_that_shrinks(statistic, printed, texts_seeds, runs, holds):
    stated = figure(printed, statistic=statistic, seeds=texts_seeds)
    assert (
        verdict(judge.trained, stated, spread_evenly(runs), MAGNITUDE, "x", seeds=runs) == "holds"
    ) == holds


def test_a_summary_shows_the_limits_that_decided_it():
    for printed in ("0.145", "0.095"):
        with collecting(Evidence(range(40))) as shown:
            judge.trained(figure(printed, statistic="median"), spread_evenly(40), MAGNITUDE, "x")
        (check,) = shown.checks
        assert (check.limits[0] <= check.measured <= check.limits[1]) == (check.verdict == "holds")
