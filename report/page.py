"""`index.html`: one file that needs nothing else."""

import base64
import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from lecture_audit.model import results, tally, wording
from lecture_audit.model.errors import using
from lecture_audit.model.saving import write_whole
from lecture_audit.model.schema import MarkedText, Page, Results
from lecture_audit.model.verdicts import AGAINST, section_name
from lecture_audit.text.sentences import Text

from . import chances, checks, figures, marks, maths, outline, plots, strips, trust, words
from .annotate import Annotated, annotate

TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class ShownText:
    marks: marks.Marks
    annotated: Annotated
    language: str
    has_bare_tex: bool  # Its formulas lost their markup when it was copied from a web page.


def templates(view: outline.Outline) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=select_autoescape(),
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "anchor": lambda claim: view.anchors[claim.id],
        "as_printed": wording.printed,
        "case_name": words.case_name,
        "cell": figures.cell,
        "counted": wording.counted,
        "counts": tally.counts,
        "markdown": figures.markdown,
        "printed": maths.printed,
        "with_maths": maths.with_maths,
        "section_name": section_name,
        "standing": outline.standing,
        "doubt": outline.doubt,
        "used_run": lambda name: view.results.runs[name],
        "figures": view.figures,
        "weight": outline.weight,
        "by_statement": outline.by_statement,
        "capitalised": checks.capitalised,
        "group": tally.group_of,
    }
    environment.globals |= {
        "results": view.results,
        "view": view,
        "AGAINST": AGAINST,
        "DOUBTS": words.DOUBTS,
        "GROUPS": words.GROUPS,
        "KINDS": words.KINDS,
        "SIGNS": words.SIGNS,
        "STANDINGS": words.STANDINGS,
        "TERMS": words.TERMS,
        "WEIGHTS": words.WEIGHTS,
        "wording": wording,
        "chances": chances,
        "checks": checks,
        "plots": plots,
        "strip": strips.strip,
        "verdict_in_words": partial(trust.verdict_in_words, results=view.results),
    }
    return environment


def _show(
    document: outline.Document, stored: Results, source: MarkedText, environment: Environment
) -> ShownText:
    parts: Any = environment.get_template("parts.html").module
    text = Text(source.source, str(stored.documents[document.name].text).lower().endswith(".txt"))
    marked = marks.Marks(document, text, source.marks, stored)
    exhibits: dict[int, Markup] = defaultdict(Markup)
    for part in stored.documents[document.name].unaudited:
        exhibits[part.line] += parts.unaudited(part)
    for each in document.exhibits:
        exhibits[each.line] += parts.exhibit(each)
    annotated = annotate(
        text, outline.anchor(document.name), marked.spots, partial(parts.mark, document), exhibits
    )
    prose = re.sub(r'(?s)<code.*?</code>|<span class="(?:formula|tex).*?</span>', "", annotated.html)
    has_bare_tex = re.search(r"\\(?:frac|mathbb|sum|int|log)\b", prose)
    return ShownText(
        marked, annotated, "zh" if re.search("[一-鿿]", text.source[:2000]) else "", bool(has_bare_tex)
    )


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def render(stored: Results, page: Page) -> str:
    """Give the whole page as HTML."""
    view = outline.Outline(stored, page)
    environment = templates(view)
    texts = {
        each.name: _show(each, stored, page.texts[each.name], environment)
        for each in view.documents
        if each.name in page.texts
    }
    script, style = maths.typesetter()
    script += "".join(map(_read, ("formulas.js", "search.js", "page.js")))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("page.html").render(
        texts=texts, script=Markup(script), script_hash=script_hash, style=Markup(style + _read("page.css"))
    )


def write_page(folder: Path, stored: Results, page: Page) -> Path:
    """Write `index.html`, and give its path."""
    path = folder / "index.html"
    content = render(stored, page).encode(errors="replace")
    with using(f"cannot write {path}"):
        write_whole(path, content)
    return path


def rebuild(folder: Path) -> Path:
    """Make the page again from what is stored in a folder."""
    results.refuse_to_replace_a_stranger(folder)
    return write_page(folder, results.load(folder), results.load_page(folder))
