"""§4.5: the two-sided penalty holds a critic in the shape that it starts with.

The intervention is to fit the critic to a chosen shape first. The seeds and their batches stay the same.
"""

from fixtures.critics import CRITICS, SHAPED, over_w1, straightness
from fixtures.wall import TILTED, TWO_SIDED
from lecture_audit import judge
from lecture_audit.claims import Claims, explains
from lecture_audit.exhibits import panel, picture, seed_lines
from lecture_audit.judge import compare

claim = Claims("lecture10")


@explains("test_generator_drifts_left")
@claim.illustrated("wall.drifts_left", drawn=TWO_SIDED, tilted=TILTED)
def test_first_slope_picks_the_side(drawn, tilted):
    """The critic's first slope picks the side: start it falling and the generator drifts left, start it
    rising and the same seed drifts right."""
    centre = drawn.settings.mixture.mean
    judge.conclusion(
        compare(tilted["falling"].last("mean"), "<", centre - 1, "final μ after a falling start"),
        compare(tilted["rising"].last("mean"), ">", centre + 1, "final μ after a rising start"),
    )
    runs = {"Critic as drawn": drawn} | {f"Critic {name} at first": run for name, run in tilted.items()}
    picture(
        *(
            panel(title, seed_lines(run["step"], run["mean"]), x="step", y="generator's μ", y_range=(-5, 5))
            for title, run in runs.items()
        ),
        caption="Each line is one seed, and the seeds are the same in all three panels. Once the critic's "
        "first slope is set, their paths lie on top of each other.",
    )


@explains(
    "test_two_sided_estimate_on_equal_means",
    "test_two_sided_penalty_fails_on_equal_means",
    "test_two_sided_critic_stays_linear",
)
@claim.illustrated("two_sided.fails", drawn=CRITICS["two-sided"]["equal-means"], shaped=SHAPED)
def test_first_shape_decides_what_the_critic_finds(drawn, shaped):
    """The critic's first shape decides: one that starts straight stays so and finds under a tenth of W1,
    while on the same seed one that starts bent stays bent and finds over five times as much."""
    straight, bent = shaped["straight"], shaped["bent"]
    explained = "share of the variance that a line explains"
    judge.conclusion(
        compare(straightness(straight), ">", 0.9, f"straight at first: {explained}", percent=True),
        compare(over_w1(straight), "<", 0.1, "straight at first: estimate over W1"),
        compare(straightness(bent), "<", 0.5, f"bent at first: {explained}", percent=True),
        compare(
            bent["estimate"],
            ">",
            5 * straight["estimate"],
            "bent at first: estimate",
            to="five times the other",
        ),
    )
    runs = {"Critic as drawn": drawn} | {f"Critic {name} at first": run for name, run in shaped.items()}
    centred = {title: run["critic"] - run["critic"].mean(1, keepdims=True) for title, run in runs.items()}
    picture(
        *(
            panel(title, seed_lines(drawn["x"], critic), x="x", y="critic, less its mean")
            for title, critic in centred.items()
        ),
        caption="Each line is one seed's critic after training. Random weights give some critics a bend and "
        "others none. A straight one cannot see a difference between equal means.",
    )
