"""`index.html`: one file that needs nothing else."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from lecture_audit.errors import Unusable
from lecture_audit.record import results, tally
from lecture_audit.record.schema import Mark, Page, Results
from lecture_audit.saving import write_whole
from lecture_audit.verdicts import AGAINST, place_name, section_name

from . import figures, maths, outline, plots
from .annotate import annotate

TEMPLATES = Path(__file__).parent / "templates"
VERDICTS = {
    "holds": ("✓", "The evidence agrees."),
    "qualified": ("≈", "True under a condition that the text omits."),
    "seed-dependent": ("◐", "Some seeds show it, but too few."),
    "not-reproduced": ("∅", "No seed shows it under our settings."),
    "refuted": ("✗", "False, by proof or counterexample."),
    "unverifiable": ("?", "There is nothing to compute."),
    "error": ("!", "No evidence: the test crashed, or lost its place in the text."),
    "not-run": ("–", "No evidence: the test was not run."),
    "setting": ("⚙", "A setting that experiments take from the text."),
    "consistent": ("○", "It agrees with our runs, but that does not confirm it."),
}
WEIGHTS = {
    "error": "A reader would be misled.",
    "slip": "Nearby lines put it right.",
    "replication": "Our runs, under our settings, went otherwise.",
}
STANDINGS = {
    "calibration": "A setting was inferred from this figure, so its agreement confirms nothing.",
    "anecdote": "The text speaks of single seeds, so one of ours showing it is enough.",
    "illustration": "The text reports no such experiment: it is our own, and is never held against the text.",
    "correction": "It says what is true in place of a finding.",
}


def templates(view: outline.Outline) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(),
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"anchor": outline.anchor, "counts": outline.counts, "printed": maths.printed}
    environment.filters |= {"number": figures.number, "cell": figures.cell, "markdown": figures.markdown}
    environment.filters |= {"strip": figures.strip, "legend": plots.legend, "draw": plots.draw}
    environment.filters |= {"section_name": section_name, "tolerance": figures.tolerance}
    environment.globals |= {
        "results": view.results,
        "view": view,
        "VERDICTS": VERDICTS,
        "WEIGHTS": WEIGHTS,
        "STANDINGS": STANDINGS,
        "TITLES": tally.TITLES,
        "standing": tally.standing,
        "AGAINST": AGAINST,
        "place_name": place_name,
    }
    return environment


def render(stored: Results, page: Page) -> str:
    view = outline.Outline(stored, page)
    environment = templates(view)
    parts: Any = environment.get_template("parts.html").module

    def marker(document: str, marks: Sequence[Mark], shown: Markup) -> tuple[str, Markup]:
        verdict, claims = view.behind(document, marks)
        return verdict, parts.mark(marks, shown, verdict, claims)

    texts = {}
    for name, text in page["texts"].items():
        exhibits: dict[int, Markup] = defaultdict(Markup)
        for items in (each for each in view.exhibits if each[0]["document"] == name):
            exhibits[items[0]["line"]] += parts.exhibit(items)
        plain = str(stored["documents"][name]["text"]).lower().endswith(".txt")
        texts[name] = annotate(text, partial(marker, name), exhibits, plain)

    script, style = (
        Markup((TEMPLATES / name).read_text(encoding="utf-8")) for name in ("page.js", "page.css")
    )
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    chinese = {
        name
        for name, text in page["texts"].items()
        if any("一" <= each <= "鿿" for each in text["source"][:2000])
    }
    return environment.get_template("page.html").render(
        texts=texts, chinese=chinese, script=script, script_hash=script_hash, style=style
    )


def write_page(folder: Path) -> Path:
    path = folder / "index.html"
    html = render(results.load(folder), results.load_page(folder))
    try:
        write_whole(path, html.encode(errors="replace"))
    except OSError as error:
        raise Unusable(f"cannot write {path}: {error.strerror}") from None
    return path
