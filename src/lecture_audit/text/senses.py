"""Whether a figure is meant exactly, roughly or as a bound, from the words around it."""

import re
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from lecture_audit.text.surroundings import UNIT, outcome

Sense = Literal["equal", "about", "at most", "at least"]
Statistic = Literal["median", "mean"]


@dataclass(frozen=True)
class Meaning:
    """How a figure is meant."""

    sense: Sense = "equal"
    strict: bool = False  # the bound itself is ruled out, as by "less than"
    unclear: str = ""  # why the words do not settle it
    statistic: Statistic | None = None  # over several runs
    seeds: int | None = None  # over how many, if it is such a statistic, a range or a ± b
    counts_seeds: bool = False  # it is that number of seeds

    def same_as(self, other: "Meaning") -> bool:
        """Tell whether two figures are meant alike. "At most" is not "less than"."""
        meant = attrgetter("sense", "strict", "statistic", "seeds")
        return meant(self) == meant(other)

    def said_of(self, value: object) -> str:
        """Put a value into words with this meaning: "at most 0.1", or "a median of 0.78 over 12 seeds"."""
        words = [f"a {self.statistic} of"] if self.statistic else []
        words += [str(self)] if self.sense != "equal" else []
        return " ".join([*words, str(value), *([f"over {self.seeds} seeds"] if self.seeds else [])])

    def __str__(self) -> str:
        return {"at most": "less than", "at least": "more than"}[self.sense] if self.strict else self.sense


ABOUT, AT_MOST, AT_LEAST = Meaning("about"), Meaning("at most"), Meaning("at least")
BELOW, ABOVE = Meaning("at most", strict=True), Meaning("at least", strict=True)
_NEGATED = {ABOVE: AT_MOST, BELOW: AT_LEAST, AT_MOST: ABOVE, AT_LEAST: BELOW}
_MIRRORED = {ABOVE: BELOW, BELOW: ABOVE, AT_MOST: AT_LEAST, AT_LEAST: AT_MOST}  # 0.1 < x bounds x from below

_ROUGHLY = (
    r"[大]?[约約][为為是有在]?(?:等[于於])?|大[概致][是为有要在]?|差不多[是有]?|[将將]?近(?<![最附靠]近)(?:似[为于]?)?"
    r"|接近[于於]?|几乎[为是]|[≈≃~]|\\approx|\\simeq|\\sim"
    r"|\b(?:about|roughly|around|approximately|approx\.|nearly|almost|close to|circa|ca\.|order of)"
)
_SIGNS = {
    AT_MOST: r"[≤≦⩽≲≯]|<=|\\leq?(?:q|slant)?(?![a-z])|\\less(?:sim|approx)|\\ngtr",
    AT_LEAST: r"[≥≧⩾≳≮]|>=|\\geq?(?:q|slant)?(?![a-z])|\\gtr(?:sim|approx)|\\nless",
    BELOW: r"<<?(?![-=])|[≪≱]|\\l[tl](?![a-z])|\\ngeq",
    ABOVE: r"(?<![-=>])>>?|[≫≰]|\\g[tg](?![a-z])|\\nleq",
}
_THAN = r"(?: than|(?= or equal))"
_LESS = rf"\b(?:less|fewer|smaller|lower|shorter){_THAN}|[小低少短][于於过]"
_MORE = rf"\b(?:more|greater|larger|higher|bigger|longer){_THAN}|[大高多长][于於过]"
_OR_EQUAL = r"(?: or equal to|或?等[于於])"
_WORDS = {
    AT_MOST: rf"(?:{_LESS}){_OR_EQUAL}|至多|最多|顶多|上限[为是]?"
    r"|\b(?:at (?:the )?most|at or (?:below|under)|within|up to"
    r"|(?:bounded above|upper[- ]bounded) by|(?:capped|tops out) at)",
    AT_LEAST: rf"(?:{_MORE}){_OR_EQUAL}|至少|最少|起码|下限[为是]?"
    r"|\b(?:at (?:the )?least|at or (?:above|over)|(?:bounded below|lower[- ]bounded) by|upwards of)",
    BELOW: rf"{_LESS}|不[到足满滿及]|未[满滿及]|跌破|\b(?:below|under|beneath|short of|sub-)",
    ABOVE: rf"{_MORE}|超[过過出]|突破|逾|不止"
    r"|\b(?:above|over|beyond|exceed(?:s|ed|ing)?|surpass\w*|in excess of)",
}
_BOUNDS = (AT_MOST, AT_LEAST, BELOW, ABOVE)
_COMPARISON = re.compile("(?:" + "|".join(f"({_SIGNS[each]}|{_WORDS[each]})" for each in _BOUNDS) + r")\s*$")
# What may stand between the words of comparison and the figure, as in "more than about $5".
_FILLER = re.compile(
    rf"(?:(?P<roughly>{_ROUGHLY})|了|为|為|是|需?要|达到?|只?有|±|\\pm|\$|¥|€|£|\\[,;! ])\s*$"
)
_UNIT = rf"(?:{UNIT}|\s*[a-z]{{1,10}})?\s*(?:\([^()]*\)\s*)?"  # a unit and a remark may come before "or more"
_AFTER = {
    AT_LEAST: rf"{_UNIT}(?:[及或]?以上|或更[多高大]|or (?:more|above|higher|greater|larger|longer)\b"
    r"|at least\W*$)|\+(?=\s+[a-z]{3}|\s*[^\x00-\x7f]|$)",
    AT_MOST: rf"{_UNIT}(?:[及或]?以[内下]|之内|或更[少低小]|or (?:less|fewer|below|lower|smaller|shorter)\b"
    r"|at most\W*$)",
    BELOW: rf"{_UNIT}(?:之下|不到(?=[，。,.;)]|$))",
    ABOVE: rf"{_UNIT}(?:之上|出头|有余)|\s*倍多",
    ABOUT: rf"{_UNIT}(?:左右|上下|附近|or so\b)|\s*来[个步次倍]",
}

_NOT = r"\b(?:not|no|never|cannot|without)\b|n't\b|\\not|[没沒]有?|不(?![同断仅但过然论管少错])|[未无無]"
_DIRECTLY_NOT = re.compile(
    rf"(?:{_NOT})(?:\s*(?:be|been|being|ever|once|go(?:es)?|gone|get|rises?|falls?|drops?|to"
    r"|[会會能得应應再曾可]|可能|应该))*\s*$"
)
_DOUBT = re.compile(
    rf"{_NOT}|\b(?:none|neither|nor|nothing|nowhere|rarely|seldom|hardly|scarcely|fail\w*|unlikely)\b|很少|极少|难以|并非"
)
_NOT_EQUAL = re.compile(
    r"(?:≠|!=|\\neq?|\b(?:not|never)(?: be| equal(?: to)?| exactly| reach(?:e[sd])?)?"
    r"|n't(?: be| equal| reach)?|不[是为為]|不等[于於]|并非|(?:没有?|未能?|不能|无法)达到|达不到)\s*$"
)
_MAYBE_BOUND = re.compile(
    r"(?:\w+ than|(?:maximum|minimum) of|\bas (?:high|low|large|small|big|many|few|much|little|long|short) as"
    r"|[优劣好差快慢强弱][于於]|最[高低大小][可能]?[达到]?|[高多长][达達]|(?<![降减])[低少]至)\s*$"
)
_CLAUSE_END = re.compile(r"[,;:，。、(]|\.\s|\b(?:and|but|while|whereas|because|if|when|that)\b|但|而")
_SUMMARY = r"(?:averag\w+|means?|medians?)(?: (?!is|was|of)\w+)?"
_EXTENT = rf"\b(?:{_SUMMARY}|sum\w*|pooled|taken|spread|computed|measured)"
_RUNS = r" (?:\w+ )?(?:seeds|runs)\b"
# "Over" and "under" bound a figure in "is over 90", and mean "across" in "averaged over 5 seeds".
_OVER_OR_UNDER = {
    rf"(?:{_EXTENT}|[\d%)],?)\s*over⟦.*⟧{_RUNS}|over⟦.*⟧{_RUNS}(?:,| the\b)": "across",
    rf"over⟦.*⟧{_RUNS}": "unclear",
    r"%⟧|⟦.*[^\d,].*\d⟧": "bound",  # A share or a decimal counts nothing.
    r"(?:\b(?:is|are|was|were|be|been|well|just|slightly|not|never|of|to|by|at|for|in|with|has|have|had"
    r"|(?:stay|remain|take|need|cost|reach|goe|fall|drop|rise|keep)\w*|took|fell|rose)"
    r"|^|\()\s*(?:over|under)⟦": "bound",
    rf"{_EXTENT}\s*(?:over|under)⟦": "across",
}


def _bound(meaning: Meaning, lead: str, words: str) -> Meaning:
    """Give a bound as any negation in `lead`, the text before its words of comparison, leaves it."""
    clause, is_sign = _CLAUSE_END.split(lead)[-1], re.fullmatch(_SIGNS[meaning], words)
    if denial := _DIRECTLY_NOT.search(clause):
        meaning, clause = _NEGATED[meaning], clause[: denial.start()]
        if re.match("within|up to", words) or re.search(r"(?:几乎|almost|是)\s*$", clause):
            return Meaning(unclear=f"“{denial[0].strip()}” may or may not reverse the bound")
    if not is_sign and (doubt := _DOUBT.search(clause)):
        return Meaning(unclear=f"“{doubt[0]}” may or may not reverse the bound")
    return meaning


def meaning_of(text: str, start: int, end: int) -> Meaning:
    """Read how the figure between two indices of a text is meant."""
    before, after = text[max(0, start - 80) : start].lower(), text[end : end + 24].lower()
    lead, roughly = before, False
    while found := _FILLER.search(lead, max(0, len(lead) - 16)):
        lead, roughly = lead[: found.start()], roughly or bool(found["roughly"])
    if found := _COMPARISON.search(lead, max(0, len(lead) - 30)):
        lead, words = lead[: found.start()], found[0].strip()
        if words in ("over", "under"):
            use = outcome(_OVER_OR_UNDER, f"{lead}{words}⟦{text[start:end]}⟧{after}")
            if use != "bound":
                return Meaning(
                    unclear="" if use == "across" else f"“{words}” may be a bound or only mean “across”"
                )
        return _bound(_BOUNDS[(found.lastindex or 1) - 1], lead, words)
    for meaning, pattern in _AFTER.items():
        if found := re.match(pattern, after):
            return meaning if meaning is ABOUT else _bound(meaning, before, found[0])
    if _NOT_EQUAL.search(before[-20:]) or (roughly and _NOT_EQUAL.search(lead[-20:])):
        return Meaning(unclear="the text says what the value is not")
    if vague := _MAYBE_BOUND.search(lead[-30:]) or _MAYBE_BOUND.search(before[-3:]):
        return Meaning(unclear=f"“{vague[0].strip()}” may or may not make it a bound")
    if roughly:
        return ABOUT
    for meaning, sign in _SIGNS.items():
        if re.match(rf"\s*(?:{sign})\s*(?![-+\s]*[\d.])", after):
            is_operand = re.search(r"[-+*/^_=×·]\s*$|\\[a-z]+\s*$", before)  # as the 1 is in n - 1 < x
            return Meaning() if is_operand else _MIRRORED[meaning]
    return Meaning()
