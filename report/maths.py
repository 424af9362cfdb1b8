"""Formulas. The page holds each as TeX, and KaTeX typesets it in the reader's browser (`formulas.js`)."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup, escape

KATEX = Path(__file__).parent / "katex"


def typesetter() -> tuple[str, str]:
    """Give KaTeX's script with its licence, and its style sheet with the fonts inside it."""
    licence, script, style = (
        (KATEX / name).read_text(encoding="utf-8") for name in ("LICENSE", "katex.min.js", "katex.min.css")
    )

    def embedded(source: re.Match[str]) -> str:
        font = base64.b64encode((KATEX / source[1]).read_bytes()).decode()
        return f"src:url(data:font/woff2;base64,{font})"

    return f"/* KaTeX. {licence} */\n{script}\n", re.sub(r"src:url\((fonts/[^)]+)\)[^}]*", embedded, style)


def _for_katex(tex: str) -> str:
    """Give TeX as KaTeX knows it: with one environment for aligned lines, and no labels."""
    tex = re.sub(
        r"\\(begin|end)\{(?:align|eqnarray|gather|multline|split)\*?\}", r"\\\1{aligned}", tex.strip()
    )
    return re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag", "", tex)


def formula(tex: str, figures: Sequence[tuple[int, int, str]] = (), *, is_displayed: bool = False) -> Markup:
    """Give a formula as HTML. Each of its figures is given by where it starts and ends, and its mark's id."""
    if r"\html" in tex:  # These commands of KaTeX's make the figures, so a text may not use them.
        return Markup('<span class="tex">{}</span>').format(tex)
    marked = tex
    for number, (start, end, _) in reversed(list(enumerate(figures))):
        marked = marked[:start] + rf"{{\htmlData{{figure={number}}}{{{tex[start:end]}}}}}" + marked[end:]
    marks = " ".join(id for _, _, id in figures)
    return Markup('<span class="formula{}"{}>{}</span>').format(
        " displayed" if is_displayed else "",
        Markup(' data-marked="{}" data-marks="{}"').format(_for_katex(marked), marks) if figures else "",
        _for_katex(tex),
    )


def printed(text: str | None) -> Markup:
    """Give a figure as printed, which may be TeX."""
    return formula(text.replace("%", r"\%")) if text and re.search(r"[\\^]", text) else escape(text or "")


def with_maths(words: str) -> Markup:
    """Give words of our own as HTML. A formula stands between dollar signs."""
    pieces = re.split(r"\$([^$]+)\$", words)
    return Markup().join(formula(piece) if index % 2 else piece for index, piece in enumerate(pieces))
