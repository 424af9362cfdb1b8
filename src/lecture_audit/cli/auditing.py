"""`lecture-audit` without a command: pytest, on the suite that the one rule finds."""

import os
import sys
from pathlib import Path

from lecture_audit.model.suite import find_suite, for_pytest, suite_named_by

HELP = """\
With no command, it audits a suite and writes build/report/index.html. The suite is the one that
is named, else the one whose claims/ lies in or above this folder, else the built-in lecture.
It takes pytest's options and ids, and these:

  -n auto                 use every core
  -m "not slow"           train nothing;  -m gpu: the wide sweep, on CUDA
  --document=NAME         audit one document of the suite
  --lecture=PATH          read the figures from this text or folder of texts
  --changed               only the claims that an edit of that text touches
  --seeds=N               train on N seeds, counted from --first-seed=N
  --set=STUDY.NAME=VALUE  judge under your own value of a setting that the text omits
  --ignore-record         judge trained claims on this audit's seeds alone
  --survey                run the survey and write its record;  --study=NAME: one study
  --refresh-record        record a study's runs again, under the choices that stand
  --device=auto|cpu|cuda  where to train;  --scheduler=ADDRESS: on a Dask cluster
  --report-dir=DIR        where the report goes

Exit status: 0 nothing new is wrong; 1 a claim fails or the text differs; 2 or more, unusable input.
LECTURE_AUDIT_TEXT gives a default text. LECTURE_AUDIT_CACHE moves the run cache.
"""

# The values of these options may look like paths of tests.
_WITH_VALUE = ("--claims", "--lecture", "--report-dir", "--document", "--study", "--set", "-k", "-m")


def pytest_arguments(arguments: list[str]) -> list[str]:
    words: list[str] = []
    for word in arguments:
        if words and words[-1] in _WITH_VALUE and word:
            words[-1] += f"={word}"
        else:
            words.append(word)
    named = [word.partition("=")[2] for word in words if word.startswith("--claims=")]
    suite = find_suite(named[-1]) if named else suite_named_by(words) or find_suite()
    for index, word in enumerate(words):
        path = Path(word.partition("::")[0])
        if path.parts[:1] == ("claims",) and not path.exists():  # a claim's id, as the report gives it
            words[index] = f"{for_pytest(suite.root)}{os.sep}{word}"
        elif word and Path(os.path.abspath(path)) == suite.root:
            words[index] = for_pytest(suite.claims)
    ours = ["--noconftest", "-c", str(Path(__file__).with_name("pytest.ini")), "-p", "lecture_audit.plugin"]
    ours += [f"--rootdir={suite.root}", "-o", f"cache_dir={suite.memory}"]
    return [*ours, *words, f"--claims={suite.claims}"]


def run(arguments: list[str], plugins: list[object] | None = None) -> int:
    import pytest
    from platformdirs import user_cache_path

    # Nothing is written beside the code, which may be installed.
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ.setdefault(
        "HYPOTHESIS_STORAGE_DIRECTORY", str(user_cache_path("lecture-audit") / "hypothesis")
    )
    return pytest.main(pytest_arguments(arguments), plugins)
