"""Every check that needs a CUDA card, and its timings: `make gpu`. Each step prints its result as it ends.

tests    compares a few steps with the CPU's, and a replayed round with one that is run
sweep    times every trained claim on 64 seeds, from an empty cache
plain    times the plain loop on the card, for the ratio
default  times the default audit on the CPU and on the card, each from an empty cache
compare  compares the final values of whole runs on the two, in distribution
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.stats import ks_2samp

from benchmarks import plain
from lecture_audit import BUILT_IN
from lecture_audit.train.cache import Cache
from lecture_audit.train.device import describe_card, why_no_cuda
from lecture_audit.train.executor import Executor
from lecture_audit.train.progress import Progress
from lecture_audit.train.trial import CUDA_STACK, Recipe, Trial
from tests.fixtures.catalogue import EXPERIMENTS, settings_of

STEPS = ["tests", "sweep", "plain", "default", "compare"]
FALSE_ALARMS = 0.01  # the chance that two devices which agree are said to differ, over all the values
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def final_values(runs):
    """Each seed's last value of every result that is a number, or a history of numbers."""
    found = {}
    for experiment, arrays in runs.items():
        for name, values in arrays.items():
            if values.ndim == 1 or ("step" in arrays and values.shape == arrays["step"].shape):
                found[f"{experiment}: {name}"] = values.reshape(len(values), -1)[:, -1]
    return found


def disagreements(first, second):
    """The names of the values whose distributions over seeds differ, by Kolmogorov–Smirnov tests.

    One must lie above the other by more than rounding. A seed that diverged counts as the largest value.
    """

    def lies_above(upper, lower):
        upper, lower = (np.nan_to_num(each, nan=1e30, posinf=1e30, neginf=-1e30) for each in (upper, lower))
        beyond_rounding = upper - 1e-4 * abs(upper) - 1e-6
        return ks_2samp(beyond_rounding, lower, alternative="less").pvalue < FALSE_ALARMS / (2 * len(first))

    return [n for n in first if lies_above(first[n], second[n]) or lies_above(second[n], first[n])]


@dataclass
class Checks:
    """The steps. Each yields its results, as a line and whether it passed."""

    folder: Path
    seeds: int
    cpu_seeds: int

    def pytest(self, title, *arguments, cache="cache"):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:benchmark", f"-n{min(CORES, 16)}"]
        environment = os.environ | {"LECTURE_AUDIT_CACHE": str(self.folder / cache)}
        started = time.monotonic()
        status = subprocess.run([*command, *arguments], env=environment).returncode
        return f"{title}: {time.monotonic() - started:.0f} s", status == 0

    def audit(self, title, *options, cache="cache"):
        return self.pytest(title, "claims", f"--report-dir={self.folder / 'report'}", *options, cache=cache)

    def tests(self):
        files = ["tests/lib/test_networks.py", "tests/fixtures/test_on_a_card.py"]
        yield self.pytest("The CUDA tests", *files, "-k", "cuda", "--maxprocesses=4")

    def sweep(self):
        options = ["-m", "gpu", "--device=cuda", f"--seeds={self.seeds}"]
        yield self.audit(f"Every trained claim on {self.seeds} seeds", *options)

    def plain(self):
        seconds = 0.0
        for experiment in EXPERIMENTS.values():
            s = settings_of(experiment)
            step = plain.step_of(experiment, s, "cuda")
            for steps in (5, 20):  # The first few warm up.
                started = time.monotonic()
                for _ in range(steps):
                    step()
                torch.cuda.synchronize()
            seconds += (time.monotonic() - started) / steps * s.steps
        yield f"The plain loop on one seed, scaled up from {steps} steps: {seconds:.0f} s", True

    def default(self):
        yield self.audit("The default audit on the card", "--device=cuda", cache="another cache")
        yield self.audit(f"The default audit on {CORES} cores", "--device=cpu")

    def compare(self):
        on_card = final_values(self.train("cuda", self.seeds, describe_card()))
        differing = disagreements(on_card, final_values(self.train("cpu", self.cpu_seeds)))
        count = (
            f"{len(differing)} of {len(on_card)} final values differ from those of {self.cpu_seeds} CPU seeds"
        )
        yield "; ".join([count, *differing]), not differing

    def train(self, device, seeds, card=""):
        """Every experiment's arrays, by its name. What an earlier step has trained comes from the cache."""
        cache = Cache(self.folder / "cache", BUILT_IN)
        recipes = {name: Recipe(each, settings_of(each), device, card) for name, each in EXPERIMENTS.items()}
        trials = {name: [Trial(recipe, seed) for seed in range(seeds)] for name, recipe in recipes.items()}
        with closing(Executor(cache, Progress(sys.stdout, as_bar=False), CORES)) as executor:
            executor.submit(trial for each in trials.values() for trial in each)
            return {name: executor.train(each) for name, each in trials.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="run only these")
    parser.add_argument("--seeds", type=int, default=CUDA_STACK, help="for the sweep")
    parser.add_argument("--cpu-seeds", type=int, default=min(24, 2 * CORES), help="for the comparison")
    options = parser.parse_args()
    if reason := why_no_cuda():
        sys.exit(reason)
    torch.set_num_threads(1)
    lines, all_passed = [f"{describe_card()}; torch {torch.__version__}"], True
    with tempfile.TemporaryDirectory() as folder:
        checks = Checks(Path(folder), options.seeds, options.cpu_seeds)
        for step in options.steps:
            for line, passed in getattr(checks, step)():
                lines.append(line if passed else f"FAILED. {line}")
                all_passed &= passed
                print(f"\n==> {lines[-1]}\n", flush=True)
    print("\n".join(lines))
    return int(not all_passed)


if __name__ == "__main__":
    sys.exit(main())
