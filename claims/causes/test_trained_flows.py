"""§6.4: what decides AlignFlow's figures. Each intervention is made on the flows once they are trained."""

import numpy as np

from fixtures.second_thoughts import AFTER_A_TRIAL
from fixtures.translation import ALIGNFLOW, LATENT_TURNS
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, explains
from lecture_audit.exhibits import layer, panel, picture
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import LARGE_SHARE, MAGNITUDE, Quantity

claim = Claims("lecture10")


@explains("test_arcs_of_alignflow", "test_alignflow_sends_most_to_the_other_arc")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("alignflow.other_arc", run=ALIGNFLOW)
def test_angle_between_the_latents_decides_the_arc(run):
    """The angle between the two flows' latents decides the arc: turning one takes the share on the right arc
    from well under a half to well over, while the match to the target stays about as good."""
    shares, sliced_w1 = run["arc_match_by_turn"], run["sliced_w1_by_turn"]
    judge.conclusion(
        compare(shares.min(1), "<", 0.5 - LARGE_SHARE.absolute, "least share on the right arc", percent=True),
        compare(shares.max(1), ">", 0.5 + LARGE_SHARE.absolute, "greatest share", percent=True),
        near(
            sliced_w1.mean(1), run["sliced_w1"], MAGNITUDE, "mean sliced W1 of the turns", to="the unturned"
        ),
    )

    def lines(values):
        rows = zip(run.seeds[:3], values, strict=False)
        return [layer("line", list(LATENT_TURNS), row, f"seed {seed}") for seed, row in rows]

    blob, angle = np.median(run["blob"]), "turn of the latent, in degrees"
    of_a_blob = layer("dashed", [0, LATENT_TURNS[-1]], [blob, blob], "a Gaussian blob")
    picture(
        panel("Share on the right arc", lines(100 * shares), x=angle, y="share, in %", y_range=(0, 100)),
        panel("Match to the target", [*lines(sliced_w1), of_a_blob], x=angle, y="sliced W1"),
        caption="Training leaves each run at 0 degrees, which its loss prefers to no other angle.",
    )


@explains("test_cycle_error_of_alignflow")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("alignflow.exact", run=ALIGNFLOW)
def test_each_pair_of_flows_magnifies_rounding_by_its_own_factor(run):
    """The cycle error is rounding, which each seed's flows magnify by a factor of their own: the same flows
    in float32 foretell it to within a fifth, and better than most other seeds' flows do."""
    coarser = np.finfo(np.float32).eps / np.finfo(np.float64).eps
    error, foretold = run["cycle_error"], run["cycle_error_in_float32"] / coarser
    misses = abs(foretold / error[:, None] - 1)  # A row has each seed's guess at one seed's error.
    judge.conclusion(
        near(foretold, error, Quantity("a fifth", relative=0.2), "float32's error, scaled", to="float64's"),
        compare(misses.diagonal(), "<", np.nanmedian(misses, 1), "its relative miss", to="the median seed's"),
    )
    ends = [1e15 * np.nanmin(error), 1e15 * np.nanmax(error)]
    layers = [layer("dashed", ends, ends), layer("dots", 1e15 * foretold, 1e15 * error, "one seed")]
    picture(
        panel("Cycle error, in units of 10⁻¹⁵", layers, x="in float32, divided by 2²⁹", y="in float64"),
        caption="float32 rounds 2²⁹ times as coarsely. A seed on the dashed line magnifies both alike.",
    )


@explains("test_sliced_w1_of_alignflow", "test_alignflow_is_near_the_floor")
@disclosed(AFTER_A_TRIAL)
@claim.illustrated("alignflow.match", run=ALIGNFLOW)
def test_points_of_the_measurement_move_the_sliced_w1(run):
    """The sliced W1 depends on the points that measure it: drawing them anew for the same flows moves it by
    more than the middle half of the seeds spans."""
    draws, (low, high) = run["sliced_w1_by_draw"], np.nanquantile(run["sliced_w1"], [0.25, 0.75])
    judge.conclusion(compare(np.ptp(draws, axis=1), ">", high - low, "range of the sliced W1 over the draws"))
    places = np.arange(1, len(draws) + 1)
    layers = [
        layer("dots", places.repeat(draws.shape[1]), draws.ravel(), "on new points"),
        layer("dots", places, run["sliced_w1"], "as judged"),
    ]
    picture(
        panel("AlignFlow against the target", layers, x="run", y="sliced W1"),
        caption="Each column is one pair of flows. Its height is what the choice of points alone does.",
    )
