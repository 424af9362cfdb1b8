"""Tables and pictures for §4."""

import torch

from fixtures.collapse import COLLAPSE, modes_covered
from fixtures.critics import CRITICS, PAIRS, exact_w1
from fixtures.linear_critic import objective
from fixtures.parallel_lines import LINES
from fixtures.scatter import beside_the_ring
from fixtures.wall import IN_THE_PLANE, ONE_SIDED, TWO_SIDED
from lecture_audit.claims import Claims
from lecture_audit.exhibits import layer, panel, picture, seed_lines, spread, table
from lecture_audit.tolerances import COUNT, MAGNITUDE, POSITION

claim = Claims("lecture10")


@claim.exhibit("lines.steps", runs=LINES)
def test_parallel_lines(runs):
    """Estimates, and gradients in θ, on the parallel segments."""
    runs = sorted(runs.values(), key=lambda run: run.settings.offset)
    names = {"js": "JS estimate", "minimax": "Minimax gradient", "non_saturating": "Non-saturating gradient"}
    names |= {"w1": "W1 estimate", "wgan": "WGAN gradient"}
    offsets = [run.settings.offset for run in runs]
    table(
        ["θ", *names.values()],
        [[run.settings.offset, *(spread(run[name]) for name in names)] for run in runs],
    )

    def curves(*chosen):
        return [
            layer("line", offsets, [abs(run[name][seed]) for run in runs], names[name])
            for name in chosen
            for seed in range(min(16, len(runs[0].seeds)))
        ]

    picture(
        panel("Estimates", curves("js", "w1"), x="offset θ", y="estimate"),
        panel(
            "Size of the gradient",
            curves("minimax", "non_saturating", "wgan"),
            x="offset θ",
            y="gradient",
            log_x=True,
            log_y=True,
        ),
        caption="Each line is one run. A flat estimate tells the generator nothing of how far off it is. The "
        "gradient that is of use is the one that keeps its size at every offset.",
    )


@claim.exhibit("critics.setup", kinds=CRITICS)
def test_four_critics(kinds):
    """Four critics on three pairs: their estimates of W1, their top slopes, and their shapes for equal
    means."""
    rows = [
        [
            name,
            exact_w1(runs[name].settings, name),
            kind,
            spread(runs[name]["estimate"]),
            spread(runs[name]["top_slope"]),
        ]
        for name in PAIRS
        for kind, runs in kinds.items()
    ]
    table(["Pair", "Exact W1", "Critic", "Estimate", "Top slope"], rows)
    shapes = {kind: runs["equal-means"] for kind, runs in kinds.items()}
    centred = {kind: run["critic"] - run["critic"].mean(1, keepdims=True) for kind, run in shapes.items()}
    picture(
        *(
            panel(kind, seed_lines(shapes[kind]["x"], y, "one run"), x="x", y="critic, less its mean")
            for kind, y in centred.items()
        ),
        caption="The best critic for this pair is a zigzag with slopes of +1 and −1. A straight line sees no "
        "difference between equal means. Note how the vertical scales differ.",
    )


@claim.exhibit("wall.steps", two_sided=TWO_SIDED, one_sided=ONE_SIDED, plane=IN_THE_PLANE)
def test_wall(two_sided, one_sided, plane):
    """The Gaussian under WGAN-GP: where it ends, the wall in a linear critic's objective, and every seed's
    path."""
    runs = {"Two-sided": two_sided, "Two-sided, in the plane": plane}
    runs |= {f"One-sided, {start.replace('-', ' ')}": run for start, run in one_sided.items()}
    columns = {"mean": POSITION, "sd": POSITION, "estimate": MAGNITUDE, "slope": POSITION}
    rows = [
        [name, *(spread(run.last(each), quantity) for each, quantity in columns.items())]
        for name, run in runs.items()
    ]
    table(["Penalty", "μ", "σ", "Critic's estimate", "Critic's mean slope"], rows)
    s, slopes = two_sided.settings, torch.linspace(-1.6, 1.6, 161, dtype=torch.float64)
    gap = s.mixture.mean - float(two_sided.last("mean").min())
    walls = [
        layer(style, slopes, objective([gap], s.penalty_weight, style == "dashed")(slopes[:, None]), label)
        for style, label in (("line", "two-sided"), ("dashed", "one-sided"))
    ]
    paths = [
        panel(
            name,
            seed_lines(run["step"], run["mean"], "one run"),
            x="step",
            y="generator's μ",
            y_range=(-5, 5),
        )
        for name, run in runs.items()
    ]
    picture(
        panel(f"Linear critic, Δ = {gap:.1f}", walls, x="slope", y="objective"),
        caption="The dip at slope 0 is the wall. Under the two-sided penalty, a critic that starts left of "
        "it climbs to the lower peak and stays there. The one-sided penalty has no dip.",
    )
    picture(
        *paths,
        caption="A path that levels off has found its optimum. One that keeps moving away is being pushed by "
        "a critic that is stuck behind the wall.",
    )


def by_method(runs):
    return {
        f"{'WGAN-GP' if run.settings.wasserstein else 'GAN'}, {run.settings.critic_turns}:1": run
        for run in runs.values()
    }


@claim.exhibit("collapse.steps", runs=COLLAPSE)
def test_collapse(runs):
    """Mode collapse: the final scores, and the first seed's samples beside the data in grey."""
    runs = by_method(runs)
    rows = [
        [
            name,
            spread(modes_covered(run.last("shares")), COUNT),
            spread(run.last("shares").sum(1), percent=True),
            spread(run.last("sliced_w1")),
        ]
        for name, run in runs.items()
    ]
    table(["Method and critic steps", "Modes covered", "Share of good samples", "Sliced W1"], rows)
    picture(
        *(
            beside_the_ring(f"{name}: {modes_covered(run.last('shares'))[0]:g} covered", run)
            for name, run in runs.items()
        ),
        caption="The data are grey. Here and in the table, a mode is covered if over 1% of all samples lie "
        "within 3σ of its centre, so a few stray dots do not cover it. Samples between the spots are of low "
        "quality. 5:1 means five critic steps for each generator step.",
    )


@claim.exhibit("collapse.steps", runs=COLLAPSE)
def test_course_of_training(runs):
    """The course of training. The score is the critic's estimate of W1, or the discriminator's loss."""
    runs, names = by_method(runs), {"sliced_w1": "sliced W1", "score": "score"}
    rows = [
        [int(step), *(spread(run[name][:, i]) for run in runs.values() for name in names)]
        for i, step in enumerate(next(iter(runs.values()))["step"][0])
        if step % 500 == 0
    ]
    table(["Step", *(f"{method}: {name}" for method in runs for name in names.values())], rows)
    curves = {
        method: [seed_lines(run["step"], run[name], label) for name, label in names.items()]
        for method, run in runs.items()
    }
    picture(
        *(
            panel(method, first + second, x="step", y="sliced W1 and score")
            for method, (first, second) in curves.items()
        ),
        caption="Each line is one run. A score is a useful sign of progress only where it falls together "
        "with sliced W1, the distance from the data.",
    )
