"""The pages of the manual that repeat results: `python -m report.manual REPORT_DIR DOCS_DIR [--check]`.

Another processor rounds differently and so trains differently. The check therefore passes over what
is marked as measured, and what depends on the seed. It holds the pages to the rest: findings,
corrections and settings.
"""

import argparse
import re
import sys
from pathlib import Path
from statistics import fmean

from lecture_audit.model import results

from .outline import Outline
from .page import templates


def _stable(page: str) -> str:
    return re.sub(r"(?m)^Measured\b.*\n|^## What you may not get\n(?s:.*?)(?=^## )", "", page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("docs", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    stored = results.load(options.report)
    if stored.partial or stored.given:
        sys.exit("the manual needs a whole audit, under our own settings")
    environment = templates(Outline(stored, results.load_page(options.report)))
    environment.filters["prose"] = lambda text: re.sub(r"[*|_]", r"\\\g<0>", text)
    environment.globals["mean"] = fmean
    for name in ("findings.md", "experiments.md"):
        page, path = environment.get_template(name).render(), options.docs / name
        if not options.check:
            path.write_text(page, encoding="utf-8")
        elif _stable(page) != _stable(path.read_text(encoding="utf-8")):
            sys.exit(f"{path} is out of date: run `make docs`")
    return 0


if __name__ == "__main__":
    sys.exit(main())
