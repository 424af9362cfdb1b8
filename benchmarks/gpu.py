"""Every check that needs a CUDA card, and the table of its timings: `make gpu`.

It runs the CUDA tests, times the wide sweeps from an empty cache, compares their values with the CPU's,
and times the plain loop. `--device=cpu` tries this program itself where there is no card.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from scipy.stats import ks_2samp

from benchmarks import plain
from lecture_audit.model import results
from lecture_audit.train.device import why_no_cuda
from tests.fixtures.catalogue import EXPERIMENTS, settings_of

FALSE_ALARMS = 0.01  # the chance that two devices which agree are said to differ, over all the checks


def pytest(*arguments, **environment):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, env=os.environ | environment).returncode


def sweep(device, seeds, selection, *, graphs=False, first_seed=0):
    """Every trained claim from an empty cache. Gives the seconds, and the results."""
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--device={device}", f"--seeds={seeds}", f"--first-seed={first_seed}", "-k", selection]
        environment = {"LECTURE_AUDIT_CACHE": folder, "LECTURE_AUDIT_CUDA_GRAPHS": "1" if graphs else ""}
        started = time.monotonic()
        pytest("-n", "auto", "claims/", "-m", "gpu", *options, f"--report-dir={folder}", **environment)
        return time.monotonic() - started, results.load(Path(folder))


def plain_seconds(device, names):
    """What one seed of each of these experiments takes in the plain loop, scaled from 50 steps."""
    total = 0.0
    with torch.device(device):
        for experiment in (EXPERIMENTS[name] for name in names):
            s = settings_of(experiment)
            step = getattr(plain, experiment.run.__module__.removeprefix("fixtures."))(s)
            for steps in (5, 50):  # The first few warm up.
                started = time.monotonic()
                for _ in range(steps):
                    step()
                torch.zeros(1).item()  # This waits for the card.
            total += (time.monotonic() - started) / steps * s.steps
    return total


def disagreements(first, second):
    """The checks whose values over seeds differ by a Kolmogorov–Smirnov test, and how many were compared."""
    ours, theirs = (
        {
            f"{claim.id}: {check.what}": [run.value for run in check.runs if run.seed is not None]
            for claim in each.claims
            for check in claim.checks
            if check.runs
        }
        for each in (first, second)
    )
    both = sorted(ours.keys() & theirs.keys())
    chances = {name: ks_2samp(ours[name], theirs[name], nan_policy="omit").pvalue for name in both}
    return [name for name in both if chances[name] < FALSE_ALARMS / len(both)], len(both)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--seeds", type=int, nargs="+", default=[64, 256], help="the sweeps' widths")
    parser.add_argument("--cpu-seeds", type=int, default=24, help="for the comparison with the CPU")
    parser.add_argument("-k", default="", help="only these claims")
    options = parser.parse_args()
    if options.device == "cuda" and why_no_cuda():
        sys.exit(why_no_cuda())
    torch.set_num_threads(1)
    failed = pytest("tests/fixtures", "-k", "cuda") != 0

    _, on_cpu = sweep("cpu", options.cpu_seeds, options.k, first_seed=100_000)
    names = [name for name, run in on_cpu.runs.items() if run.seeds]
    plain_here, plain_on_cpu = plain_seconds(options.device, names), plain_seconds("cpu", names)
    lines = [
        torch.cuda.get_device_name() if options.device == "cuda" else "No card: this is the CPU.",
        "| Seeds | Graphs | Seconds | Plain loop, same device | Plain loop, one CPU core | Failed claims "
        "| Checks that differ from the CPU's |",
        "|---|---|---|---|---|---|---|",
    ]
    notes = [f"The CUDA tests {'FAILED' if failed else 'passed or were skipped'}."]
    for seeds, graphs in [(options.seeds[0], False), *((seeds, True) for seeds in options.seeds)]:
        seconds, stored = sweep(options.device, seeds, options.k, graphs=graphs)
        differing, compared = disagreements(stored, on_cpu)
        failures = sum(claim.failed for claim in stored.claims)
        failed |= bool(differing or failures or not compared or not stored.complete)
        ratios = " | ".join(f"{each * seeds / seconds:.1f}×" for each in (plain_here, plain_on_cpu))
        lines.append(
            f"| {seeds} | {'yes' if graphs else 'no'} | {seconds:.0f} | {ratios} | {failures} "
            f"| {len(differing)} of {compared} |"
        )
        notes += [f"Differs from the CPU on {seeds} seeds: {name}" for name in differing]
    print("\n".join(["", *lines, "", *notes]))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
