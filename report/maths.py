"""TeX to MathML. Whatever a formula contains stays text."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

_TAGS = re.compile(
    r"math|m(?:row|i|n|o|text|space|frac|sqrt|root|style|padded|phantom|su[bp]|subsup|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = {
    "accent",
    "columnalign",
    "displaystyle",
    "fence",
    "form",
    "linethickness",
    "mathvariant",
    "stretchy",
}
_LENGTHS = {"width", "lspace", "rspace", "minsize", "maxsize"}
_MARKED = "\ue000"  # never in a text as it is rendered


def marked(tex: str, verdict: str) -> str:
    """Give TeX that shows a part of a formula in the verdict's colour."""
    return f"{{\\color{{{_MARKED}{verdict}}}{tex}}}"


def _serialise(element: Element) -> Markup:
    """Give safe MathML. The converter's own leaves markup in \\text{} unescaped, and passes links on."""
    text = re.sub(r"&#x[0-9A-Fa-f]+;", lambda entity: html.unescape(entity[0]), element.text or "")
    if not _TAGS.fullmatch(element.tag) or (element.tag == "mi" and re.match(r"\\.", text)):
        raise ValueError("not understood")
    kept = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name in _LENGTHS and re.fullmatch(r"\d?(\.\d+)?em", value))
    }
    if element.tag == "mo" and "fence" not in kept and text in tuple("()[]|‖/"):
        kept |= {"stretchy": "false", "lspace": "0em", "rspace": "0em"}
    if element.tag == "mi" and text in ("log", "ln", "exp", "sin", "cos", "tanh"):
        kept["class"] = "function"
    if verdict := re.fullmatch(f"{_MARKED}([a-z-]+)", element.get("mathcolor", "")):
        kept["class"] = f"marked {verdict[1]}"
    attributes = Markup().join(Markup(' {}="{}"').format(*each) for each in kept.items())
    inside = escape(text) + Markup().join(map(_serialise, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, inside)


def _convertible(tex: str) -> str:
    """Give TeX as the converter knows it: with one environment for aligned lines, and no labels."""
    tex = re.sub(
        r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|multline|split)\*?\}", r"\\\1{align*}", tex
    )
    return re.sub(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag", "", tex)


def formula(tex: str, with_marks: str = "") -> Markup:
    """Give a formula as MathML, or as its source if it cannot be converted."""
    try:
        mathml = _serialise(convert_to_element(_convertible(with_marks or tex)))
    except Exception:  # the converter has a dozen unrelated exceptions, and lets built-in ones through
        return formula(tex) if with_marks else Markup('<code class="tex">{}</code>').format(tex)
    return Markup('<span class="long">{}</span>').format(mathml) if len(mathml.striptags()) > 16 else mathml


def printed(text: str | None) -> Markup:
    """Give a figure as printed, which may be TeX."""
    return formula(text.replace("%", r"\%")) if text and re.search(r"[\\^]", text) else escape(text or "")


def with_maths(words: str) -> Markup:
    """Give words of our own as HTML. A formula stands between dollar signs."""
    pieces = re.split(r"\$([^$]+)\$", words)
    return Markup().join(formula(piece) if index % 2 else piece for index, piece in enumerate(pieces))
