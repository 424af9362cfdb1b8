"""How the page shows trained evidence, from checks that the judge itself has made."""

import re
from contextlib import suppress

import numpy as np

from lecture_audit import judge
from lecture_audit.judge.evidence import Evidence, Refuted, collecting
from lecture_audit.ledger.figure import Figure
from lecture_audit.model.schema import Claim, Count, CountedRun, UsedRun
from lecture_audit.model.wording import check_line
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE
from report import chances, checks
from report.strips import BLOCK, WIDTH, strip

NAN = float("nan")


def figure(text, value, unit=0.001, sense="equal", **more):
    return Figure("id", text, value, value, unit, sense, **more)


def made(compare, seeds=4):
    """The claim that these comparisons would give."""
    with collecting(Evidence(range(seeds))) as shown, suppress(Refuted):
        compare()
    claim = Claim("id", "dice", "1", [1], ["id"], "trained", "It is so.", shown.verdict, checks=shown.checks)
    claim.settled, claim.condition, claim.seeds = shown.settled, shown.condition, list(shown.seeds)
    claim.share, claim.interval = (
        shown.main_tally.weighing.pooled.value,
        shown.main_tally.weighing.pooled.interval,
    )
    return claim


def test_the_condition_that_failed_is_the_one_that_is_shown():
    met, missed = (judge.compare([1, 2, 3, 4], ">", limit, f"above {limit}") for limit in (0, 3))
    assert checks.own(made(lambda: judge.conclusion(met, missed)))[0].what == "above 3"


def test_the_plot_has_a_block_for_each_run_that_ended():
    plot = strip(made(lambda: judge.conclusion(judge.compare([1, 2, 300, NAN], ">", 1.5, "lead"))).checks[0])
    (row,) = plot.rows
    assert {kind: path.count("M") for kind, path in row.blocks.items()} == {"showing": 2, "missing": 1}
    assert (row.label, plot.log) == ("This audit's runs: 2 of 4 pass", True)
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
    places = [float(each) for each in re.findall(r"M([\d.]+)", "".join(plot.rows[0].blocks.values()))]
    assert plot.log
    assert min(np.diff(places)) > BLOCK


def test_a_share_under_a_condition_says_so():
    def qualified():
        judge.conclusion(judge.compare([2, 2, 3, 4], ">", 1.5, "lead"))
        judge.needs(
            "it is warm", lambda: judge.conclusion(judge.compare([0, 0, 0, 1], ">", 1.5, "cold lead"))
        )

    assert chances.sentence(made(qualified), {}).startswith("Under that condition, and with these settings,")


def test_a_share_of_one_outcome_says_how_many_runs_have_that_outcome():
    left = judge.compare([-1, -1, 1, 1], "<", 0, "drift")
    claim = made(lambda: judge.trained(figure("2", 2), [2, 2, 9, 9], MAGNITUDE, "size", branch=left))
    claim.own, claim.runs = Count(2, 2, (0.4, 1)), ["toy"]
    assert chances.sentence(claim, {"toy": UsedRun("toy", [])}).endswith(
        "in nearly all runs with this outcome: drift. 2 of all 4 runs have that outcome."
    )


def test_a_range_that_our_runs_do_not_fill_says_which_end():
    loose = Figure("id", "0–100%", 0, 1, 0.01)
    claim = made(lambda: judge.trained(loose, [0.5, 0.6, 0.9, 1], LARGE_SHARE, "share"))
    assert check_line(checks.own(claim)[0]).startswith(
        "share, against the range's low end: printed 0–100%; expected at most 0%; measured median 75%, from "
        "50% to 100%, and 0 of 4 runs pass; tolerance ±10 percentage points"
    )


def test_how_often_a_reader_would_get_it():
    claim = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")))
    assert (
        chances.sentence(claim, {}) == "With these settings you would get this result in about 75% of runs."
    )
    assert "It holds from 80% up." in chances.small_print(claim)
    assert "More runs could change the verdict." in chances.small_print(claim)


def test_own_and_recorded_runs_are_counted_and_drawn_apart():
    claim = made(lambda: judge.conclusion(judge.compare([1, 2, 3, 4], ">", 1.5, "lead")))
    claim.checks[0].runs += [CountedRun(0, False), CountedRun(9, True, fault="frozen")]
    claim.own, claim.recorded = Count(3, 4, (0.3, 0.9)), Count(1, 2, (0.1, 0.9))
    assert chances.in_brief(claim) == "Seen in 3 of this audit's 4 runs and 1 of 2 recorded ones."
    assert [(bar.showing, bar.runs) for bar in chances.bars(claim).values()] == [(3, 4), (1, 2), (4, 6)]
    own, recorded = strip(claim.checks[0]).rows
    assert (own.label, recorded.label) == ("This audit's runs: 3 of 4 pass", "Recorded runs: 1 of 2 pass")
    assert (own.floor <= recorded.top, set(recorded.blocks)) == (True, {"missing", "faulty"})
    assert chances.faulty(claim) == ["1 of these 6 runs froze, as did 1 of the 4 that pass."]


def test_a_pile_of_equal_runs_stays_within_its_row():
    claim = made(lambda: judge.conclusion(judge.compare([2] * 60, ">", 1, "lead")), seeds=60)
    (row,) = strip(claim.checks[0]).rows
    feet = [float(each) for each in re.findall(r"M\d+ ([\d.]+)", row.blocks["showing"])]
    assert len(set(feet)) == 60
    assert row.top < min(feet) < max(feet) == row.floor < 100
