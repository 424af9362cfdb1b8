"""§3.7: what decides whether the KL f-GAN covers the modes, and which run has the lowest reverse KL.

The KL objective holds exp(T − 1). If the critic T rises steeply early on, one gradient is huge. Adam divides
later updates by it, so the flow stays the wide blob that it then was. The intervention is a limit on the
norm of each player's gradient, on the same seeds.
"""

import numpy as np

from fixtures.fgan_ring import KL_LIMITED, RING_FLOWS
from lecture_audit import judge
from lecture_audit.claims import Claims, disclosed, explains
from lecture_audit.exhibits import layer, panel, picture, seed_lines
from lecture_audit.judge import compare, near
from lecture_audit.tolerances import MAGNITUDE

claim = Claims("lecture10")
KL, REVERSE, GAN = (RING_FLOWS[name] for name in ("kl", "reverse_kl", "gan"))


def good_share(run):
    return run.last("shares").sum(1)


def draw_the_blow_up(free, limited):
    """Draw each seed's reverse KL against its critic's early peak, and its course in both arms."""
    peak, size, frozen = free["critic_peak"][:, 1], free.last("reverse_kl"), free["frozen"] == 1
    ends = [
        layer("dots", peak[~frozen], size[~frozen], "still moving at the end"),
        layer("dots", peak[frozen], size[frozen], "frozen"),
    ]
    courses = [
        panel(
            title,
            seed_lines(run["step"], run["reverse_kl"]),
            x="step",
            y="reverse KL",
            log_y=True,
            y_range=(1, 1e5),
        )
        for title, run in {
            "As in the lecture": free,
            "The same seeds, with limited gradients": limited,
        }.items()
    ]
    picture(
        panel("Where each run ends", ends, x="highest T by step 500", y="reverse KL", log_y=True),
        *courses,
        caption="Each dot or line is one run of the KL f-GAN, and a line ends where its run diverged. A "
        "reverse KL of thousands of nats is there by step 500, and often never moves again. With the limit "
        "it is a few nats.",
    )


@explains(
    "test_kl_run_always_has_the_lowest_forward_kl",
    "test_reverse_kl_of_the_kl_run",
    "test_good_samples_of_the_kl_run",
    "test_kl_run_falls_between_the_modes",
    "test_kl_run_is_one_blob",
    "test_kl_run_errs_as_likelihood_does_but_more",
)
@disclosed(
    "The limit on the gradient, and the thresholds here, were chosen on exploratory seeds. The comparison "
    "with the other two runs was added after the survey."
)
@claim.illustrated("ring.kl_covers", free=KL, limited=KL_LIMITED, reverse=REVERSE, gan=GAN)
def test_kl_run_covers_the_modes_only_after_a_blow_up(free, limited, reverse, gan):
    """The KL f-GAN covers the modes only when its critic blows up early: limit the gradients' norm, and
    the same seeds seek modes instead."""
    covers = compare(good_share(free), "<", 0.5, "share of good samples without the limit", percent=True)
    judge.conclusion(
        compare(free["critic_peak"][:, 1], ">", 10, "the critic's highest output by step 500"), branch=covers
    )

    between = limited["density_between_modes"] / limited["density_on_modes"]
    judge.conclusion(
        compare(good_share(limited), ">", 0.5, "share of good samples with the limit", percent=True),
        compare(limited.last("reverse_kl"), "<", 10, "final reverse KL with the limit"),
        compare(limited.last("forward_kl"), ">", 100, "final forward KL with the limit"),
        compare(between, "<", 0.5, "density between the modes over that on them, with the limit"),
    )
    lead = np.minimum(reverse["forward_kl"], gan["forward_kl"]) - limited["forward_kl"]
    judge.conclusion(compare(lead[:, 1:].min(1), "<", 0, "its smallest lead in forward KL, with the limit"))
    draw_the_blow_up(free, limited)


@explains("test_reverse_run_has_the_lowest_reverse_kl")
@claim.illustrated("ring.reverse_seeks", reverse=REVERSE, gan=GAN)
def test_stopping_step_decides_the_lowest_reverse_kl(reverse, gan):
    """The reverse-KL run and the plain GAN are level, so the step at which they stop decides: stop them at
    another checkpoint, and the other one has the lower reverse KL."""
    judge.conclusion(
        near(
            reverse.last("reverse_kl"), gan.last("reverse_kl"), MAGNITUDE, "final reverse KL", to="the GAN's"
        )
    )
    ratio = (reverse["reverse_kl"] / gan["reverse_kl"])[:, 1:]
    otherwise = (ratio < 1) != (ratio[:, -1:] < 1)
    judge.conclusion(compare(otherwise.sum(1), ">", 0, "checkpoints at which the other run is the lower"))

    steps = gan["step"][:, 1:]
    level = layer("dashed", steps[0], np.ones(steps.shape[1]), "level")
    picture(
        panel(
            "Reverse KL: the reverse-KL run over the plain GAN",
            [*seed_lines(steps, ratio), level],
            x="step at which both stop",
            y="ratio",
            log_y=True,
        ),
        caption="Each line is one seed. Wherever it lies below the dashed line, the lecture's order holds.",
    )
