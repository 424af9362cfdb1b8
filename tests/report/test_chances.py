"""How the page shows trained evidence, from checks that the judge itself has made."""

import re
from contextlib import suppress

import numpy as np
import pytest

from lecture_audit import judge
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import ChoiceCount, Claim, SettingEffect, Survey
from lecture_audit.model.survey_record import ClaimRecord, Series
from lecture_audit.model.wording import check_line, measured
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from report import chances, checks
from report.strips import DOT, WIDTH, strip

NAN = float("nan")


def figure(text, value, unit=0.001, sense="equal", **more):
    return Figure("id", text, value, value, unit, sense, **more)


def made(compare, seeds=4, recorded=None):
    """The claim that these comparisons would give."""
    with collecting(Evidence(range(seeds), recorded)) as shown, suppress(Refuted):
        compare()
    claim = Claim("id", "dice", "1", [1], ["id"], "trained", "It is so.", shown.verdict, checks=shown.checks)
    claim.settled, claim.condition, claim.seeds = shown.settled, shown.condition, list(shown.seeds)
    claim.share, claim.interval = shown.share.value, (shown.share.low, shown.share.high)
    return claim


def test_the_condition_that_failed_is_the_one_that_is_shown():
    met, missed = (judge.compare([1, 2, 3, 4], ">", limit, f"above {limit}") for limit in (0, 3))
    assert checks.own(made(lambda: judge.conclusion(met, missed)))[0].what == "above 3"


def test_the_plot_has_a_dot_for_each_run_that_ended():
    plot = strip(made(lambda: judge.conclusion(judge.compare([1, 2, 300, NAN], ">", 1.5, "lead"))).checks[0])
    assert (plot.showing.count("M"), plot.missing.count("M"), plot.log) == (2, 1, True)
    assert (plot.ends, plot.band[1]) == (["1", "300"], WIDTH)


def test_a_run_with_a_limit_of_its_own_names_it_and_is_drawn_as_a_ratio():
    ordering = judge.compare([1, 2, 30_000, 4], ">", [2, 1, 3, 1], "loss", to="the GAN's")
    (check,) = made(lambda: judge.conclusion(ordering)).checks
    assert check_line(check).startswith("loss: expected above the GAN's (typically 1.5); measured median 3")
    plot = strip(check)
    assert (plot.relative, plot.ends, plot.log) == ("divided by", ["0.5", "10000"], True)


def test_one_huge_value_does_not_crowd_the_others_into_a_blot():
    (check,) = made(lambda: judge.conclusion(judge.compare([-1e5, -9, 5, 400], ">", 0, "lead"))).checks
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
    assert check_line(checks.own(claim)[0]).startswith(
        "share, against the range's low end: printed 0–100%; expected at most 0%; measured median 75%, from "
        "50% to 100%, and 0 of 4 runs pass; tolerance ±10 points"
    )


def test_the_recorded_runs_count_with_the_audits_own():
    recorded = ClaimRecord("", {}, {"lead": Series([0, 9], [1.5])})
    claim = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")), recorded=recorded)
    assert measured(claim.checks[0]) == "median 2.5, from 0 to 9, and 4 of 6 runs pass"
    assert "own runs it is 3 of 4, and in those of the survey's record 1 of 2" in chances.small_print(claim)


def surveyed(matters, showing=21):
    choices = [ChoiceCount(value, count, 12) for value, count in [(0.001, 11), (0.002, 9), (0.0002, 1)]]
    return Survey("toy", 24, showing, 36, [SettingEffect("lr", 0.001, matters, choices)])


@pytest.mark.parametrize(
    ("survey", "ending", "rows"),
    [
        (None, "no survey says how other settings would do.", []),
        (
            surveyed(False, showing=0),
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
    claim = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")))
    claim.survey = survey
    assert chances.sentence(claim).startswith(
        "With our settings you would get this result in about 75% of runs; "
    )
    assert chances.sentence(claim).endswith(ending)
    assert [bar.count for bar in chances.bars(claim)] == ["3 of 4", *rows]
    assert "It holds from 80% up." in chances.small_print(claim)
    assert "more runs could change the verdict" in chances.small_print(claim)
