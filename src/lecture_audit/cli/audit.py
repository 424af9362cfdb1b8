"""Starting the suite's own programs from any folder, without writing beside their code."""

import os
import subprocess
import sys
from pathlib import Path

from lecture_audit import BUILT_IN

HELP = ""
_PATH_OPTIONS = ("--lecture", "--report-dir")


def _python(*arguments: str) -> int:
    from lecture_audit.train.cache import cache_folder

    environment = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": os.pathsep.join(filter(None, [str(BUILT_IN), os.environ.get("PYTHONPATH")])),
        "HYPOTHESIS_STORAGE_DIRECTORY": str(cache_folder() / "hypothesis"),
    }
    command = [sys.executable, "-P", *arguments]
    if os.name == "posix":  # in place, so that signals reach it
        os.execve(sys.executable, command, environment)
    return subprocess.run(command, env=environment).returncode


def run(arguments: list[str]) -> int:
    words: list[str] = []
    for word in arguments:
        if words and words[-1] in _PATH_OPTIONS:
            words[-1] += f"={word}"
        elif word.split("/")[0] == "claims" and not Path(word.partition("::")[0]).exists():
            words.append(f"{BUILT_IN}/{word}")
        else:
            words.append(word)
    suite = ["-c", str(BUILT_IN / "pyproject.toml"), "--noconftest", "-p", "conftest"]
    return _python("-m", "pytest", *suite, "-p", "no:cacheprovider", "-p", "no:benchmark", *words)
