"""Makes `.venv` and installs the project in it. It needs only Python, so it works without `make` too.

On Linux, the usual build of torch brings about 3 GB of CUDA libraries. A machine with no NVIDIA card
gets the CPU build instead, where one can be had.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
CPU_INDEX = os.environ.get("TORCH_CPU_INDEX", "https://download.pytorch.org/whl/cpu")


def pip_install(*arguments: str, may_fail: bool = False) -> bool:
    """An attempt that may fail is silent, since its errors would only alarm."""
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=may_fail).returncode == 0


def install_torch(pin: str, system: str, has_card: bool, pip: Callable[..., bool] = pip_install) -> bool:
    """Install torch without its dependencies. Returns False if the pinned version has no build here."""
    if system == "Linux" and not has_card:
        print(f"No NVIDIA card is here, so installing the CPU build of {pin} (about 200 MB).", flush=True)
        from_torch = ["--index-url", CPU_INDEX, "--retries", "1", "--timeout", "15"]
        for source in ([], from_torch):
            if pip("--no-deps", *source, f"{pin}+cpu", may_fail=True):
                return True
        print("The CPU build could not be had.", flush=True)
    size = " with its CUDA libraries (about 3 GB)" if system == "Linux" else ""
    print(f"Installing {pin}{size}.", flush=True)
    return pip("--no-deps", pin)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="also install what the tests and linters need")
    extra = "[dev]" if parser.parse_args().dev else ""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This is Python {platform.python_version()}; lecture-audit needs 3.11 or later.")
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit("torch has no recent build for Intel Macs. On Apple silicon, use a Python built for arm64.")
    if not PYTHON.parent.exists():
        print("Making .venv.", flush=True)
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")

    (pin,) = re.findall(r"(?m)^torch==\S+", (ROOT / "constraints.txt").read_text())
    pins = ["-c", "constraints.txt"]
    has_it = any((ROOT / ".venv").rglob(f"{pin.replace('==', '-')}*.dist-info"))
    if not has_it and not install_torch(pin, platform.system(), bool(shutil.which("nvidia-smi"))):
        print(f"{pin} could not be installed, so taking the newest torch that runs here.", flush=True)
        pins = []
    print(f"Installing lecture-audit{extra} and the other packages in pyproject.toml.", flush=True)
    return 0 if pip_install(*pins, "-e", f".{extra}") else 1


if __name__ == "__main__":
    sys.exit(main())
