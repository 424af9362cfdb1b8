"""§6.3: the moons look the same after a half-turn, so nothing but a seed's own draws can favour an arc.

The intervention is to give those draws a half-turn: G(x) starts as G(−x), and the other networks to match.
"""

import numpy as np
import torch

from fixtures.moons import along_the_arcs
from fixtures.scatter import by_arc, on_the_same_axes
from fixtures.second_thoughts import AFTER_A_TRIAL
from fixtures.translation import CYCLEGAN, CYCLEGAN_HALF_TURNED, TWO_GANS, TWO_GANS_HALF_TURNED
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, explains
from lecture_audit.exhibits import layer, panel, picture
from lecture_audit.judge import near
from lecture_audit.tolerances import LARGE_SHARE, Quantity
from lib.stack import distance
from lib.transport import w1_sliced

claim = Claims("lecture10")


def swaps_the_arcs(run, other):
    """Give the condition that `other` has on the right arc the share that `run` has on the wrong one."""
    return near(
        other["arc_match"],
        1 - run["arc_match"],
        LARGE_SHARE,
        "share on the right arc after the half-turn",
        to="the share on the wrong arc without it",
    )


def draw_the_swap(run, turned):
    """Draw the shares of every seed, and the translations of the seed whose share is highest."""
    shares = [
        layer("dashed", [0, 100], [100, 0]),
        layer("dots", 100 * run["arc_match"], 100 * turned["arc_match"], "one seed"),
    ]
    row = np.nan_to_num(run["arc_match"]).argmax()
    translations = [
        by_arc(run.settings, title, each["data"][row], each["translated"][row])
        for title, each in {"One seed, as drawn": run, "The same seed, half-turned": turned}.items()
    ]
    picture(
        panel("Share on the right arc", shares, x="as drawn, in %", y="half-turned, in %", square=True),
        *on_the_same_axes(*translations),
        caption="A seed on the dashed line has swapped its arcs exactly. The other two panels show the seed "
        "with the highest share: its shape stays, and its colours change places.",
    )


@explains(
    "test_arcs_of_the_better_cyclegan",
    "test_arcs_of_the_worse_cyclegan",
    "test_distance_from_the_true_map",
    "test_invertible_is_not_correct",
)
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("cycle.not_the_true_map", run=CYCLEGAN, turned=CYCLEGAN_HALF_TURNED)
def test_start_decides_the_map_that_cyclegan_learns(run, turned):
    """The random start decides CycleGAN's map: give the start a half-turn and keep the batches, and the run
    ends with its arcs swapped, as far from T(x) as it was from T(−x)."""
    s, x = run.settings, torch.tensor(run["data"])
    as_far = near(
        distance(torch.tensor(turned["translated"]), s.true_map(x)),
        distance(torch.tensor(run["translated"]), s.true_map(-x)),
        Quantity("a quarter of an arc's radius", absolute=s.domains[1].radius / 4),
        "distance from T(x) after the half-turn",
        to="that from T(−x) without it",
    )
    judge.conclusion(swaps_the_arcs(run, turned), as_far)
    judge.control("the same run, with no half-turn", swaps_the_arcs(run, run))
    draw_the_swap(run, turned)


@explains("test_arcs_without_the_cycle_loss", "test_small_networks_find_the_right_arc")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("two_gans.bias", run=TWO_GANS, turned=TWO_GANS_HALF_TURNED)
def test_each_run_of_two_gans_has_a_twin_on_the_other_arc(run, turned):
    """Chance picks the arc: the moons look the same after a half-turn, and a run whose start and batches are
    given one ends with its arcs swapped."""
    x = along_the_arcs(run.settings.domains[0])
    judge.equal(w1_sliced(-x, x), 0, "sliced W1 between the moons and their half-turn")
    judge.conclusion(swaps_the_arcs(run, turned))
    judge.control("the same run, with no half-turn", swaps_the_arcs(run, run))
    draw_the_swap(run, turned)
