"""Plants faults of the kinds found in public GAN code, one at a time, in a copy of the project.

Run as `python -m tests.mutation.faults`. It exits 1 if a fault gets past every test.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.conftest import ROOT

LIB = ["tests/lib"]
MATHS = ["claims", "-m", "not slow"]


def trained(name):
    return ["claims", "-k", name]


# Name: file, correct code, faulty code, and the tests to try. Code is as `ast.unparse` would write it.
FAULTS = {
    "KL's conjugate without the −1": (
        "lib/divergences.py",
        "lambda t: (t - 1).exp()",
        "lambda t: t.exp()",
        MATHS,
    ),
    "Pearson's conjugate with 1/2": ("lib/divergences.py", "t ** 2 / 4 + t", "t ** 2 / 2 + t", MATHS),
    "Hellinger's conjugate with 1 + t": ("lib/divergences.py", "t / (1 - t)", "t / (1 + t)", MATHS),
    "reverse KL's activation positive": (
        "lib/divergences.py",
        "lambda v: -(-v).exp()",
        "lambda v: (-v).exp()",
        MATHS,
    ),
    "JS's activation without log 2": ("lib/divergences.py", "log(2) + logsigmoid(v)", "logsigmoid(v)", LIB),
    "TV's activation without 1/2": (
        "lib/divergences.py",
        " activation=lambda v: v.tanh() / 2",
        " activation=lambda v: v.tanh()",
        MATHS,
    ),
    "f*(g(v)) of the wrong sign": ("lib/divergences.py", "lambda v: v - 1", "lambda v: 1 - v", LIB),
    "f-divergence's ratio upside down": (
        "lib/divergences.py",
        "q * self.f(p / q)",
        "p * self.f(q / p)",
        MATHS,
    ),
    "JS off by a factor of 2": (
        "lib/quadrature.py",
        "kl(log_q, log_middle)) / 2",
        "kl(log_q, log_middle))",
        MATHS,
    ),
    "KL's arguments swapped": (
        "lib/quadrature.py",
        "log_p.exp() * (log_p - log_q)",
        "log_q.exp() * (log_q - log_p)",
        MATHS,
    ),
    "interpolation drawn per coordinate": (
        "lib/losses.py",
        "fake + mix * (real",
        "fake + torch.rand_like(real) * (real",
        LIB,
    ),
    "interpolation drawn from a normal": ("lib/stack.py", "torch.rand(1, n", "torch.randn(1, n", LIB),
    "penalty taken at the fakes": ("lib/losses.py", "fake + mix * (real - fake)", "fake", LIB),
    "one-sided and two-sided swapped": ("lib/losses.py", "if above_only else", "if not above_only else", LIB),
    "penalty on the squared norm": ("lib/losses.py", ".clamp(min=1e-24).sqrt()", "", LIB),
    "norm with a NaN gradient at zero": ("lib/losses.py", ".clamp(min=1e-24)", "", LIB),
    "penalty cut off from the parameters": (
        "lib/losses.py",
        "norm_penalty(slope, one_sided) -",
        "norm_penalty(slope, one_sided).detach() -",
        LIB,
    ),
    "critic's sign flipped": ("lib/losses.py", "mean(on_real - on_fake)", "mean(on_fake - on_real)", LIB),
    "saturating loss for the non-saturating": (
        "lib/losses.py",
        "mean(softplus(-on_fake))",
        "mean(-softplus(on_fake))",
        LIB,
    ),
    "labels swapped": (
        "lib/losses.py",
        "softplus(-on_real) + softplus(on_fake)",
        "softplus(on_real) + softplus(-on_fake)",
        LIB,
    ),
    "cycle loss squared": ("lib/losses.py", "(back - x).abs()", "(back - x).square()", LIB),
    "D* not detached": ("fixtures/frozen_critic.py", "point.detach()", "point", MATHS),
    "log-determinant dropped": ("lib/flow.py", "log_det + shrink", "log_det", LIB),
    "log-determinant of the wrong sign": ("lib/flow.py", "return log_det - z", "return -log_det - z", LIB),
    "inverse in the forward order": ("lib/flow.py", "reversed(self.nets)", "self.nets", LIB),
    "seeds sharing a stream": ("lib/stack.py", "[seed, purpose]", "[0, purpose]", LIB),
    "evaluation on the training stream": ("lib/stack.py", "[seed, purpose]", "[seed, 0]", LIB),
    "one block of noise reused": (
        "lib/stack.py",
        "(BLOCK, size)) for each in self.generators",
        "(BLOCK, size)) for each in Stack([0] * self.size).generators",
        LIB,
    ),
    "weights never clipped": ("lib/training.py", "if player.clip:", "if False:", LIB),
    "one critic step for five": ("lib/training.py", "range(player.turns)", "range(1)", LIB),
    "W1 without sorting": ("lib/transport.py", "_sorted(x) - _sorted(y)", "x - y", LIB),
    "variance taken for σ": ("lib/distributions.py", "mean + sd * z", "mean + sd ** 2 * z", LIB),
    "cycle term omitted": (
        "fixtures/translation.py",
        "if s.cycle_weight:",
        "if False:",
        trained("test_cycle_error and not alignflow and not without"),
    ),
    "information term of the wrong sign": (
        "fixtures/infogan.py",
        "+ s.information_weight",
        "- s.information_weight",
        trained("nears_the_entropy"),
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
    """The test that fails, or None. Anything but a clean pass or a test's failure is an error."""
    environment = os.environ | {"LECTURE_AUDIT_CACHE": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("LECTURE_AUDIT_TEXT", None)
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    failed = re.search(r"^FAILED (\S+)", done.stdout, re.MULTILINE)
    if done.returncode and not failed:
        raise RuntimeError(done.stdout + done.stderr)
    return failed and failed[1]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
        for arguments in dict.fromkeys(tuple(fault[3]) for fault in FAULTS.values()):
            if failure := first_failure(folder, arguments):
                sys.exit(f"{failure} fails before any fault is planted")
        survivors = 0
        for name, (file, _, _, arguments) in FAULTS.items():
            (folder / file).write_text(planted(name), encoding="utf-8")
            failure = first_failure(folder, arguments)
            shutil.copyfile(ROOT / file, folder / file)
            survivors += not failure
            print(f"{name}: {f'caught by {failure}' if failure else 'SURVIVED'}", flush=True)
    print(f"{len(FAULTS) - survivors} of {len(FAULTS)} planted faults caught")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
