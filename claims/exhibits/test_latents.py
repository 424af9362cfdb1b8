"""Tables and pictures for §5, §6 and InfoGAN."""

import numpy as np
import torch

from fixtures.bigan import BIGAN
from fixtures.features import FEATURES
from fixtures.infogan import INFOGAN
from fixtures.scatter import by_arc, coloured, on_the_same_axes
from fixtures.stargan import STARGAN
from fixtures.translation import TRANSLATORS
from lecture_audit.claims import Claims
from lecture_audit.exhibits import layer, panel, picture, seed_lines, spread, table

claim, note = Claims("lecture10"), Claims("infogan-note")


@claim.exhibit("features.useful", run=FEATURES)
def test_probe(run):
    """A linear probe for the ring's mode, on the discriminator's last hidden layer."""
    rows = [
        [name, spread(run["error"][:, i]), spread(run["accuracy"][:, i], percent=True)]
        for name, i in (("Untrained layer", 0), ("Trained layer", -1))
    ]
    raw = ["Raw coordinates", spread(run["raw_error"]), spread(run["raw_accuracy"], percent=True)]
    table(["Features", "Squared error", "Accuracy"], [raw, *rows])


@claim.exhibit("bigan.steps", run=BIGAN)
def test_bigan(run):
    """BiGAN over time, and the first seed's codes and reconstructions, coloured by the mode of x."""
    names = ("same_mode", "error", "code_sd")
    rows = [
        [int(step), *(spread(run[name][:, i], percent=name == "same_mode") for name in names)]
        for i, step in enumerate(run["step"][0])
        if step % 2000 == 0 or step == run["step"][0, -1]
    ]
    table(["Step", "Share in the same mode", "Reconstruction error", "σ of the codes"], rows)
    modes = run.settings.ring.mode(torch.tensor(run["data"][0])).argmax(0).numpy()
    views = {"Data x": ("data", "x"), "Codes E(x)": ("codes", "z"), "Reconstructions G(E(x))": ("back", "x")}
    picture(
        *(
            coloured(title, run[name][0], modes, "mode {}".format, space)
            for title, (name, space) in views.items()
        ),
        caption="Follow one colour through the three panels. Where G undoes E, the colour comes back to the "
        "place on the ring that it left.",
    )
    shares = seed_lines(run["step"][:1], 100 * run["same_mode"][:1], "the first seed")
    picture(
        panel("Reconstructions in their own mode", shares, x="step", y="share, in %"),
        caption="The more the line swings, the more the run's final share depends on the step at which it "
        "stops.",
    )


@claim.exhibit("arcs.chance", runs=TRANSLATORS)
def test_translation(runs):
    """Three ways to translate the moons. Points are coloured by the arc they came from, for the first two
    seeds."""
    titles = {"two-gans": "Two GANs", "cyclegan": "CycleGAN", "alignflow": "AlignFlow"}
    names = ("sliced_w1", "cycle_error", "arc_match", "map_error")
    yardsticks = {"A second real batch": "floor", "A Gaussian blob": "blob"}
    rows = [
        [titles[method], *(spread(run[name], percent=name == "arc_match") for name in names)]
        for method, run in runs.items()
    ]
    rows += [[title, spread(runs["alignflow"][name]), "", "", ""] for title, name in yardsticks.items()]
    table(["Method", "Sliced W1", "Cycle error", "Share on the right arc", "Distance from T"], rows)
    s, x = runs["cyclegan"].settings, runs["cyclegan"]["data"][0]
    truths = [
        by_arc(s, "The source X", x, x),
        by_arc(s, "The true map T(X)", x, s.true_map(torch.tensor(x)).numpy()),
    ]
    learned = [
        by_arc(s, f"{titles[method]}, seed {seed}", run["data"][i], run["translated"][i])
        for method, run in runs.items()
        for i, seed in enumerate(run.seeds[:2])
    ]
    picture(
        *on_the_same_axes(*truths, *learned),
        caption="Compare each result with the true map T(X), in shape and in colour. The right shape with "
        "the colours swapped or mixed matches the target, yet sends points to the wrong arc. A bent shape "
        "misses the target, and may lie no nearer to it than a Gaussian blob. The text does not say which "
        "way T turns: we take it to turn anticlockwise, and the other way would swap the arcs.",
    )


@claim.exhibit("stargan.one_generator", run=STARGAN)
def test_stargan(run):
    """One generator among three domains. The picture is of the first seed."""
    names = {
        "arrived": "Share in the domain asked for",
        "off_arcs": "Distance from its arcs",
        "sliced_w1": "Sliced W1",
        "floor": "That of real samples",
        "blob": "That of a Gaussian blob",
        "cycle_error": "Cycle error",
    }
    rows = [[title, spread(run[name], percent=name == "arrived")] for name, title in names.items()]
    table(["Measure", "Value"], rows)
    domain = "domain {:.0f}".format
    picture(
        coloured("Data", run["data"][0], run["home"][0], domain),
        coloured("Translations, by target", run["translated"][0], run["target"][0], domain),
        caption="If the one generator serves every domain, each colour lies in the same place in both "
        "panels. Our small generator finds each domain's place and outline, but not its two clean arcs.",
    )


@note.exhibit("code.meaning", runs=INFOGAN)
def test_infogan(runs):
    """InfoGAN on the ring, with and without the information term. Samples are the first seed's, coloured by
    code."""
    rows = [
        [name.capitalize(), spread(run.last("bound")), spread(run.last("agreement"), percent=True)]
        for name, run in runs.items()
    ]
    table(["Information term", "Bound, in nats", "Agreement of code and mode"], rows)
    bounds = [
        each
        for name, run in runs.items()
        for each in seed_lines(run["step"], run["bound"], f"{name} the term")
    ]
    steps, entropy = runs["with"]["step"][0, [0, -1]], np.log(runs["with"].settings.modes)
    picture(
        *(
            coloured(f"{name.capitalize()} the term", run["samples"][0], run["code"][0], "code {:.0f}".format)
            for name, run in runs.items()
        ),
        caption="A code has a meaning if its colour keeps to one mode. Where the colours are mixed, the "
        "generator ignores the code.",
    )
    picture(
        panel("The bound", [*bounds, layer("dashed", steps, [entropy] * 2, "H(c)")], x="step", y="nats"),
        caption="Each line is one run. The bound reaches the code's entropy H(c) only if the code can be "
        "read back from the sample.",
    )
