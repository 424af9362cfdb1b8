"""The fingerprint of a sentence: a hash of its wording that ignores only the spellings listed here.

Ledgers store fingerprints, so a change to anything in this module changes the ledger's format. It knows
nothing of how numerals are read. docs/reading.md gives the same list in words.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

Span = tuple[int, int]

# One character for one, so offsets stay put. "，" is kept: unlike ",", it seldom groups thousands.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if code != ord("，")}
_PLAIN |= str.maketrans("−–‐‑‒﹣〜∼’′\u3000\t\u00a0\u2009﹪", "------~~''  \u202f\u202f%")
_WIDE_COMMA = re.compile(r"，(?<=[０-９]，)(?=[０-９]{3}(?![０-９]))")

# A number before one of these words counts something, so it labels nothing.
COUNTED = (
    r"\s*(?:[个個种種对對层層步倍次条條万萬亿億张張维維轮輪秒天%]|像素|[行列](?![出为])|小时|分钟|毫秒|样本"
    r"|(?:step|sample|point|pair|epoch|unit|iteration|seed|run|pixel|second|minute|hour|time|layer)s\b"
    r"|(?:percent|million|billion|ms|px)\b)"
)
NUMBER = r"\d{1,3}(?:\.\d{1,2})*"  # of a section, a slide or the like
_DASH = r"(?:--?|~)"
_ITEM = rf"(?!0\.){NUMBER}[a-f]?"
_GOES_ON = rf"[A-Za-z]|[.,]?\d|\s*[×*/+=<>^≤≥≈遍道处處多余餘篇组份]|{COUNTED}"  # as a quantity, not a label
_ITEMS = rf"(?:(?>{_ITEM}(?:{_DASH}{_ITEM})?)(?!{_GOES_ON})|\({_ITEM}\))"
REFERENCE = re.compile(  # one that may be renumbered, such as §2.1 or slides 4-6
    r"(?=[§\d练习代办定引命推附公註图圖表例方式第]|(?<![A-Za-z])[A-Za-z]+[.\s~]*[\d(])(?:"  # only for speed
    rf"§\s*{NUMBER}(?:{_DASH}§?{NUMBER})?(?!\d)"
    r"|(?<![A-Za-z])(?<!\b[Tt]he )(?<!\b[Aa] )(?<!\b[Pp]er )(?<!\b[Ee]ach )(?<!\b[Ee]very )(?<!\b[Tt]his )"
    r"(?:(?ai:(?:slide|lecture|section|chapter|table|figure|exercise|equation|theorem|lemma|proposition"
    r"|corollary|definition|algorithm|appendix|listing|footnote|homework)s?(?!\d)"
    rf"|secs?\.|figs?\.|eqn?s?\.|ch\.)|Example|Problem|Part|Case|Question|Assumption)[\s~]*{_ITEMS}"
    rf"|(?:练习|习题|代码|办法|定理|引理|命题|推论|附录|公式|註)\s*(?!\d{{3}}){_ITEMS}"
    # These also end longer words, such as 特征图 and 代表, so they must start a word.
    r"|(?:(?<![一-鿿])|(?<=[见見如的和与及或在由从据于是即按看照把将用文书上下中考合过了以自到而但则]))"
    rf"[图圖表例]\s*(?!\d{{3}}){_ITEMS}"
    rf"|(?:方程|(?<![模方形格样正])式)\s*\({_ITEM}\)"
    rf"|第\s*{NUMBER}(?:\s*(?:{_DASH}|[、,，和])\s*{NUMBER})*\s*(?=讲|講|部分|章|节|節|页)"
    r"|(?<![\d.])\d+(?:\.\d+)+(?=\s*[节節](?![点省约]))"
    r"|(?:(?<=^\()|(?<=[。;:]\()|(?<=[.。;:] \())[1-9]\d?(?=\)\s*[A-Za-z一-鿿])"  # the (2) that opens an item
    r")"
)

# These characters have no other use. They stand for a reference's number, and for a formula's space.
MASK, _THIN = "\x01", "\x03"
# A formula is respelled beforehand. All other rules are then the same inside and outside a formula, so any
# numeral's spelling can be put in the place of another's.
_IN_FORMULA = str.maketrans({"-": "−", " ": _THIN, "\t": _THIN, "\n": _THIN})
_WORDS_IN_FORMULA = re.compile(r"\\(?:text[a-z]*|mbox)\{[^{}]*\}")
_PUNCTUATION = str.maketrans("。，、‘“”″·µ", '.,,\'"""⋅μ') | {ord("‖"): "||"}
_RESPELLINGS = [  # In this order. Each pattern is sought only in a text that has the sign before it.
    ("---", r"(?<!-)(?:---){1,2}(?!-)", "—"),
    ("", r"[—―]{1,2}", "—"),
    ("--", r"(?<![-−–\d.])(\d[\d.]*%?)--(?=\d)", r"\1-"),  # a range; -3--1 may hold two minus signs
    ("--", r"(?<=[^\s-])--(?=[^\s\d.-])|(?<= )--(?= )", "-"),
    ("—", r"—(?!\s*\d)", "-"),
    (",", rf"(?<=\d),{_THIN}*(?=\d{{3}}(?!\d))", "⹁"),  # 1,234 is not 1, 234
    ("", rf"(\d)[\s{_THIN}]*[x*][\s{_THIN}]*(?=\d)", r"\1×"),
    ("^", r"\^(?:\\prime|\{\\prime\})", "'"),
    ("^", r"\^(?:\\circ|\{\\circ\})", "°"),
]
_LIGATURES = {"...": "…", "……": "…", "<=": "≤", ">=": "≥"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi"
_GREEK += " chi psi omega"
_SAME = {  # each sign, with the TeX commands that mean the same
    **dict(zip("αβγδεζηθικλμνξπρστφχψω", _GREEK.split(), strict=True)),
    **dict(zip("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΠΡΣΤΦΧΨΩ", _GREEK.title().split(), strict=True)),
    "≤": "le leq leqslant",
    "≥": "ge geq geqslant",
    "<": "lt",
    ">": "gt",
    "≠": "ne neq",
    "≈": "approx",
    "∈": "in",
    "→": "to rightarrow",
    "←": "gets leftarrow",
    "±": "pm",
    "×": "times",
    "⋅": "cdot",
    "*": "ast",
    "∞": "infty",
    "∇": "nabla",
    "∂": "partial",
    "…": "dots ldots cdots",
    ":": "colon",
    "[": "lbrack",
    "]": "rbrack",
    r"\{": "lbrace",
    r"\}": "rbrace",
    "|": "mid vert lvert rvert",
    "| |": "| Vert lVert rVert parallel",
    r"\frac": "tfrac dfrac",
    r"\text": "textrm textnormal mathrm operatorname mbox",
    r"\boldsymbol": "bm",
    "": "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr"
    " displaystyle textstyle limits nolimits",
}
_SYNONYMS = {f"\\{name}": sign.split() for sign, names in _SAME.items() for name in names.split()}
_SYNONYMS['"'] = ["'", "'"]
_SPACE = rf"(?:[\s{_THIN}]|\\[,;:!\s{_THIN}]|\\q?quad(?![A-Za-z]))"
# A space is a token only between two digits, or between two letters outside a formula. Braces that close
# before it make no difference, since they may be idle.
_SPACED = rf"\d\}}*{_SPACE}+(?=\d)|[A-Za-z][}}{_THIN}]*\s[\s{_THIN}]*(?=[A-Za-z])"
_TOKEN = re.compile(rf"({_SPACED})|{_SPACE}+|(\\[A-Za-z]+|\\?.)")
_FONTS = {r"\text", r"\mathbb", r"\mathbf", r"\mathcal", r"\mathit", r"\mathsf", r"\boldsymbol"}


def plain_signs(text: str) -> str:
    """Give the text with one spelling of each digit and sign, and the same length."""
    return _WIDE_COMMA.sub(",", text).translate(_PLAIN)


def respelled(formula: str) -> str:
    r"""Give a formula, at the same length, with its own minus sign and, outside \text{}, its own space."""
    return _WORDS_IN_FORMULA.sub(lambda words: words[0].replace(_THIN, " "), formula.translate(_IN_FORMULA))


def _without_idle_braces(tokens: list[str]) -> list[str]:
    r"""Drop the braces around an argument of one token: x^{2} is x^2, and x_{\text{a}} is x_\text{a}."""
    kept: list[str] = []
    opened: list[int] = []
    for token in tokens:
        if token == "{":
            opened.append(len(kept))
            kept.append(token)
            continue
        if token == "}" and opened:  # a whole group becomes one token
            inside = kept[opened[-1] + 1 :]
            del kept[opened.pop() :]
            *_, earlier, last = "", "", *kept[-2:]
            is_argument = last in ("^", "_") or last.startswith("\\") or earlier == r"\frac"
            token = inside[0] if is_argument and len(inside) == 1 else " ".join(["{", *inside, "}"])
        if kept and kept[-1] in _FONTS:  # and so does a font's command with its argument
            token = f"{kept.pop()} {token}"
        kept.append(token)
    return kept


def _tokens(text: str) -> list[str]:
    """Split a wording into TeX's tokens, with one spelling of each."""
    text = unicodedata.normalize("NFC", text)
    for sign, pattern, spelling in _RESPELLINGS:
        if sign in text:
            text = re.sub(pattern, spelling, text)
    for signs, ligature in _LIGATURES.items():
        text = text.replace(signs, ligature)
    tokens: list[str] = []
    for spaced, token in _TOKEN.findall(plain_signs(text).translate(_PUNCTUATION)):
        if spaced:
            tokens += [spaced[0], *"}" * spaced.count("}"), "␣"]
        elif token:
            tokens += _SYNONYMS.get(token, [token])
    if tokens[-1:] in (["."], [":"]):
        tokens.pop()
    return _without_idle_braces(tokens) if "{" in text or "\\" in text else tokens


def fingerprint(wordings: Iterable[str]) -> str:
    """Hash the wording of a sentence, after those of its labels if it is in a table's cell."""
    spelled = "\n".join(" ".join(_tokens(each)) for each in wordings)
    return hashlib.sha256(spelled.encode()).hexdigest()[:16]
