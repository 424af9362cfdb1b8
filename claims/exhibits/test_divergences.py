"""Tables and pictures for §2.3 to §3.6 that need no training."""

import torch

from fixtures import sampled_bound as bound
from fixtures.fgan_line import Start
from fixtures.finite import exactly
from fixtures.frozen_critic import Points, both_sides
from fixtures.gaussian_fits import Fitting, best_fit, descent
from fixtures.sampled_bound import Sampling
from lecture_audit.claims import Claims
from lecture_audit.exhibits import layer, panel, picture, table
from lib.distributions import Mixture
from lib.divergences import DIVERGENCES
from lib.search import maximise

claim = Claims("lecture10")
TITLES = {name: f.title for name, f in DIVERGENCES.items()} | {"w1": "Wasserstein-1"}
X = torch.linspace(-6, 6, 241, dtype=torch.float64)


@claim.exhibit("family.count")
def test_generators():
    """The seven generators, and how closely a numerical supremum recovers each at u = 1/4, 1 and 4."""
    u, rows = exactly([0.25, 1, 4]), []
    for f in DIVERGENCES.values():
        twice, _ = maximise(lambda t, f=f: t * u[:, None] - f.conjugate(t), *f.domain)
        domain = "{:.3g} to {:.3g}".format(*f.domain).replace("inf", "∞").replace("-", "−")
        rows.append([f.title, f.formula, domain, *(f.f(u) + 0.0), (twice - f.f(u)).abs().max()])
    table(["Divergence", "f(u)", "Domain of f*", "f(1/4)", "f(1)", "f(4)", "Largest |f** − f|"], rows)


@claim.exhibit("fit.task", s=Fitting)
def test_fits(s):
    """The single Gaussian that is best under each divergence."""
    fits = {name: best_fit(s.mixture, name, s.starts) for name in TITLES}
    columns = ["Divergence", "μ", "σ", "Least value"]
    table(columns, [[TITLES[name], *fit] for name, fit in fits.items()], from_grid=columns[1:])
    data = layer("line", X, s.mixture.log_density(X).exp(), "data")
    curves = {name: Mixture.gaussian(fit.mean, fit.sd).log_density(X).exp() for name, fit in fits.items()}
    picture(
        *(
            panel(TITLES[name], [data, layer("dashed", X, y, "best Gaussian")], x="x", y="density")
            for name, y in curves.items()
        ),
        caption="Each divergence makes its own choice. A wide dashed curve covers both modes of the data, "
        "and a narrow one keeps to the heavy mode and gives up the other.",
    )


@claim.exhibit("biconjugate.points")
def test_conjugates():
    """Each generator, and its conjugate."""
    u, t = torch.linspace(0.01, 4, 200), torch.linspace(-3, 2, 501)
    inside = {f: t[(f.domain[0] <= t) & (t < f.domain[1] - 1e-3)] for f in DIVERGENCES.values()}
    picture(
        panel(
            "Generators",
            [layer("line", u, f.f(u), f.title) for f in inside],
            x="u",
            y="f(u)",
            y_range=(-2.6, 4),
        ),
        panel(
            "Conjugates",
            [layer("line", t, f.conjugate(t), f.title) for f, t in inside.items()],
            x="t",
            y="f*(t)",
            y_range=(-2.6, 4),
        ),
        caption="Every curve is convex. Several conjugates end at a finite t, which is why a critic's output "
        "has to be mapped into their domain.",
    )


@claim.exhibit("bound.pairs", s=Sampling)
def test_bounds(s):
    """The bound at the best critic, integrated and sampled, and that of the best constant."""
    rows = []
    for name, f in DIVERGENCES.items():
        constant, _ = maximise(lambda t, f=f: t - f.conjugate(t), *f.domain)
        error = "infinite" if name == "reverse_kl" else bound.standard_error(s, name)
        rows.append(
            [f.title, bound.divergence(s, name), bound.sampled(s, name), error, constant.round(decimals=9)]
        )
    table(["Divergence", "Exact", "Sampled at T*", "Standard error", "Best constant T"], rows)


@claim.exhibit("line.steps", s=Start, fitting=Fitting)
def test_exact_optima(s, fitting):
    """Each smooth divergence's global minimum, and where exact descent from the start ends."""
    names = [name for name in DIVERGENCES if name != "tv"]
    ends = [
        (*best_fit(s.mixture, n, fitting.starts), *descent(s.mixture, n, s.start_mean, s.start_sd))
        for n in names
    ]
    columns = [
        "Divergence",
        "Global μ",
        "Global σ",
        "Global value",
        "Descent μ",
        "Descent σ",
        "Descent value",
    ]
    rows = [[TITLES[name], *end] for name, end in zip(names, ends, strict=True)]
    table(columns, rows, from_grid=columns[1:])


@claim.exhibit("gradient.error", s=Points)
def test_gradients(s):
    """The generator's gradient through a frozen D*, and its distance from that of the divergences."""
    rows = [
        [f"({mean:.3g}, {sd:.3g})", loss, *seen, (seen - expected).abs().max()]
        for mean, sd in s.gaussians
        for loss, (seen, expected) in both_sides(s.mixture, mean, sd).items()
    ]
    table(["(μ, σ)", "Loss", "∂/∂μ", "∂/∂σ", "Largest difference"], rows)
