"""Tables and pictures of the trained f-GANs, §3.4 to §3.7."""

import torch

from fixtures import sampled_bound
from fixtures.fgan_line import MINIMAX, NON_SATURATING
from fixtures.fgan_ring import RING_FLOWS
from fixtures.learned_bound import LEARNED_BOUND
from fixtures.scatter import beside_the_ring
from lecture_audit.claims import Claims
from lecture_audit.exhibits import layer, panel, picture, seed_lines, spread, table
from lecture_audit.tolerances import POSITION
from lib.divergences import DIVERGENCES

claim = Claims("lecture10")
TITLES = {name: f.title for name, f in DIVERGENCES.items()}
TITLES |= {"likelihood": "Maximum likelihood", "ns": "GAN, non-saturating"}


@claim.exhibit("bound.pairs", runs=LEARNED_BOUND)
def test_learned_critics(runs):
    """The bound that a small network reaches, and its critic on each seed against T*."""
    rows = [
        [TITLES[name], sampled_bound.divergence(run.settings, name), spread(run["bound"])]
        for name, run in runs.items()
    ]
    table(["Divergence", "Exact", "Network"], rows)
    panels = []
    for name, run in runs.items():
        best = sampled_bound.best_critic(run.settings, name, torch.tensor(run["x"][0]))
        layers = [*seed_lines(run["x"], run["critic"], "learned"), layer("dashed", run["x"][0], best, "T*")]
        panels.append(
            panel(
                TITLES[name],
                layers,
                x="x",
                y="critic T(x)",
                y_range=(max(float(best.min()), -9) - 0.5, float(best.max()) + 0.7),
            )
        )
    picture(
        *panels,
        caption="Where the learned critics follow the dashed T*, the bound is tight. Look for the gaps where "
        "T* is steep or jumps, and where the data are scarce.",
    )


@claim.exhibit("line.steps", runs=MINIMAX, non_saturating=NON_SATURATING)
def test_gaussian_generators(runs, non_saturating):
    """Where each trained Gaussian ends, and every seed's way there."""
    runs = runs | {"ns": non_saturating}
    table(
        ["Objective", "μ", "σ"],
        [
            [TITLES[name], *(spread(run.last(each), POSITION) for each in ("mean", "sd"))]
            for name, run in runs.items()
        ],
    )
    picture(
        *(
            panel(
                TITLES[name],
                seed_lines(run["step"], run["mean"], "μ") + seed_lines(run["step"], run["sd"], "σ"),
                x="step",
                y="μ and σ",
            )
            for name, run in runs.items()
        ),
        caption="Each line is one run. A generator that ends near μ = −2 with a small σ has kept to the "
        "heavy mode; one with σ near 2 covers both modes; one that never levels off has diverged.",
    )


@claim.exhibit("flow.steps", runs=RING_FLOWS)
def test_ring(runs):
    """The flow on the ring: its final KLs, the first seed's samples, and both KLs over time."""
    rows = [
        [
            TITLES[name],
            spread(run.last("forward_kl")),
            spread(run.last("reverse_kl")),
            spread(run.last("shares").sum(1), percent=True),
        ]
        for name, run in runs.items()
    ]
    table(["Objective", "Forward KL", "Reverse KL", "Share of good samples"], rows)
    picture(
        *(beside_the_ring(TITLES[name], run) for name, run in runs.items()),
        caption="The first seed's samples, over the data in grey. Maximum likelihood finds the eight round "
        "spots. A run that seeks modes crowds its samples into a small part of each spot. Other seeds "
        "look different, those of the KL run most of all. Note how the scales differ.",
    )
    courses = []
    for name, run in runs.items():
        curves = [
            each
            for kl in ("forward", "reverse")
            for each in seed_lines(run["step"], run[f"{kl}_kl"], f"{kl} KL")
        ]
        courses.append(panel(TITLES[name], curves, x="step", y="nats", log_y=True))
    picture(
        *courses,
        caption="Each line is one run. A high forward KL means that some data are missed, and a high reverse "
        "KL that samples fall far from the data. Note how the scales differ from panel to panel.",
    )
