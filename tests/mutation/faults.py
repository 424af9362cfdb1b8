"""Plants faults of the kinds found in public GAN code, one at a time, in a copy of the project.

Each is put to the audit, with the survey's record in place: first to the claims that train nothing, and then
to the trained claim that it names. Run as `python -m tests.mutation.faults`, which exits 1 if a fault
survives. To plant only some, give their names.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from lecture_audit.train.cache import cache_folder
from tests.conftest import ROOT

# `--ff` starts with the claims that caught earlier faults, which mostly catch their neighbours too.
UNTRAINED = ["claims", "--ignore=claims/exhibits", "-m", "not slow", "--ff"]


class Fault(NamedTuple):
    """A piece of code, as `ast.unparse` would write it, and what is put in its place."""

    file: str
    correct: str
    faulty: str
    trained: str = ""  # the trained claim to try, for a fault that only training shows


FAULTS = {
    "KL's conjugate without the −1": Fault(
        "lib/divergences.py", "lambda t: (t - 1).exp()", "lambda t: t.exp()"
    ),
    "Pearson's conjugate with 1/2": Fault("lib/divergences.py", "t ** 2 / 4 + t", "t ** 2 / 2 + t"),
    "Hellinger's conjugate with 1 + t": Fault("lib/divergences.py", "t / (1 - t)", "t / (1 + t)"),
    "reverse KL's activation positive": Fault(
        "lib/divergences.py", "lambda v: -(-v).exp()", "lambda v: (-v).exp()"
    ),
    "JS's activation without log 2": Fault("lib/divergences.py", "log(2) + logsigmoid(v)", "logsigmoid(v)"),
    "TV's activation without 1/2": Fault(
        "lib/divergences.py", " activation=lambda v: v.tanh() / 2", " activation=lambda v: v.tanh()"
    ),
    "f*(g(v)) of the wrong sign": Fault("lib/divergences.py", "lambda v: v - 1", "lambda v: 1 - v"),
    "f-divergence's ratio upside down": Fault("lib/divergences.py", "q * self.f(p / q)", "p * self.f(q / p)"),
    "JS off by a factor of 2": Fault(
        "lib/quadrature.py", "kl(log_q, log_middle)) / 2", "kl(log_q, log_middle))"
    ),
    "KL's arguments swapped": Fault(
        "lib/quadrature.py", "log_p.exp() * (log_p - log_q)", "log_q.exp() * (log_q - log_p)"
    ),
    "interpolation drawn per coordinate": Fault(
        "lib/losses.py", "fake + mix * (real", "fake + torch.rand_like(real) * (real"
    ),
    "interpolation drawn from a normal": Fault("lib/stack.py", "torch.rand(1, n", "torch.randn(1, n"),
    "penalty taken at the fakes": Fault("lib/losses.py", "fake + mix * (real - fake)", "fake"),
    "one-sided and two-sided swapped": Fault("lib/losses.py", "if above_only else", "if not above_only else"),
    "penalty on the squared norm": Fault("lib/losses.py", ".clamp(min=1e-24).sqrt()", ""),
    "norm with a NaN gradient at zero": Fault("lib/losses.py", ".clamp(min=1e-24)", ""),
    "penalty cut off from the parameters": Fault(
        "lib/losses.py", "norm_penalty(slope, one_sided) -", "norm_penalty(slope, one_sided).detach() -"
    ),
    "critic's sign flipped": Fault("lib/losses.py", "mean(on_real - on_fake)", "mean(on_fake - on_real)"),
    "saturating loss for the non-saturating": Fault(
        "lib/losses.py", "mean(softplus(-on_fake))", "mean(-softplus(on_fake))"
    ),
    "labels swapped": Fault(
        "lib/losses.py", "softplus(-on_real) + softplus(on_fake)", "softplus(on_real) + softplus(-on_fake)"
    ),
    "cycle loss squared": Fault("lib/losses.py", "(back - x).abs()", "(back - x).square()"),
    "D* not detached": Fault("fixtures/frozen_critic.py", "point.detach()", "point"),
    "log-determinant dropped": Fault("lib/flow.py", "log_det + shrink", "log_det"),
    "log-determinant of the wrong sign": Fault("lib/flow.py", "return log_det - z", "return -log_det - z"),
    "inverse in the forward order": Fault("lib/flow.py", "reversed(self.nets)", "self.nets"),
    "seeds sharing a stream": Fault("lib/stack.py", "[seed, purpose]", "[0, purpose]"),
    "evaluation on the training stream": Fault("lib/stack.py", "[seed, purpose]", "[seed, 0]"),
    "one block of noise reused": Fault(
        "lib/stack.py",
        "(BLOCK, size)) for each in self.generators",
        "(BLOCK, size)) for each in Stack([0] * self.size).generators",
    ),
    "weights never clipped": Fault("lib/training.py", "if player.clip:", "if False:"),
    "one critic step for five": Fault("lib/training.py", "range(player.turns)", "range(1)"),
    "W1 without sorting": Fault("lib/transport.py", "_sorted(x) - _sorted(y)", "x - y"),
    "variance taken for σ": Fault("lib/distributions.py", "mean + sd * z", "mean + sd ** 2 * z"),
    "cycle term omitted": Fault(
        "fixtures/translation.py",
        "if s.cycle_weight:",
        "if False:",
        "claims/test_6_2_cyclegan.py::test_cycle_loss_makes_the_maps_inverse",
    ),
    "information term of the wrong sign": Fault(
        "fixtures/infogan.py",
        "+ s.information_weight",
        "- s.information_weight",
        "claims/notes/test_infogan_note.py::test_bound_nears_the_entropy",
    ),
    "the wall's penalty halved": Fault(
        "fixtures/wall.py",
        "s.penalty_weight",
        "s.penalty_weight / 2",
        "claims/test_4_5_wall.py::test_trained_critic_follows_the_linear_one",
    ),
}


def planted(name):
    """The source of a fault's file, with the fault in it. Comments and layout play no part in finding it."""
    file, correct, faulty, _ = FAULTS[name]
    source = ast.unparse(ast.parse((ROOT / file).read_bytes()))
    if source.count(correct) != 1:
        raise LookupError(f"{name}: {file} has `{correct}` {source.count(correct)} times, not once")
    return source.replace(correct, faulty)


def first_failure(folder, arguments):
    """The test that fails the audit, or None. Anything but a clean pass or a test's failure is an error."""
    environment = os.environ | {"LECTURE_AUDIT_CACHE": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("LECTURE_AUDIT_TEXT", None)
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "--assert=plain", "--no-report", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    failed = re.search(r"^FAILED (\S+)", done.stdout, re.MULTILINE)
    if done.returncode and not failed:
        raise RuntimeError(done.stdout + done.stderr)
    return failed and failed[1]


def main(names):
    if unknown := [name for name in names if name not in FAULTS]:
        sys.exit(f"{unknown[0]!r} is not among the faults: {'; '.join(FAULTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
        trained = [FAULTS[name].trained for name in names if FAULTS[name].trained]
        if (
            trained and cache_folder().exists()
        ):  # A copy saves training the sound code, and takes no faulty run.
            shutil.copytree(cache_folder(), folder / "cache")
        if failure := first_failure(folder, UNTRAINED) or (trained and first_failure(folder, trained)):
            sys.exit(f"{failure} fails before any fault is planted")
        survivors = 0
        for name in names:
            fault = FAULTS[name]
            (folder / fault.file).write_text(planted(name), encoding="utf-8")
            failure = first_failure(folder, UNTRAINED)
            if fault.trained and not failure:
                failure = first_failure(folder, [fault.trained])
            shutil.copyfile(ROOT / fault.file, folder / fault.file)
            survivors += not failure
            print(f"{name}: {f'caught by {failure}' if failure else 'SURVIVED'}", flush=True)
    print(f"{len(names) - survivors} of {len(names)} planted faults caught")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(FAULTS)))
