"""A check, which is one comparison that a claim made, put into a sentence in the text's own units."""

import math
import re
from dataclasses import dataclass
from statistics import pstdev
from typing import Any

from lecture_audit.judge.evidence import median
from lecture_audit.model.schema import Check, Claim

from .figures import amount, counted, number

FEW = 3
_RELATION = re.compile("below|at most|above|at least")
_ROUNDING = re.compile(r"with (\S+) for rounding")


@dataclass(frozen=True)
class Run:
    value: float
    shows: bool
    limit: float | None  # what it was compared with, if each run has a limit of its own


def runs(check: Check) -> list[Run]:
    """The runs that a trained check counted: this audit's own, and those of the survey's record."""
    groups: list[Any] = [check, check.get("recorded", {})]
    return [
        Run(float(value), group["shown"][index], float(group["limits"][index]) if "limits" in group else None)
        for group in groups
        for index, value in enumerate(group.get("values", []))
    ]


def together(check: Check) -> tuple[int, int]:
    """How many runs meet this check and the conditions that go with it, and how many were counted."""
    showing = (
        check["showing"] if "showing" in check else int(check["tally"].split()[0])
    )  # as in release 0.1.0
    return showing, len(runs(check))


def measured(check: Check) -> float:
    return math.nan if check["measured"] is None else float(check["measured"])


def is_percent(check: Check) -> bool:
    """A figure is shown in the units that the text prints it in, and any other share as a percentage."""
    return bool(re.search("[%％]", check["printed"])) if check["printed"] else check.get("percent", False)


def is_range_end(check: Check) -> bool:
    """It only asks whether our runs reach one end of a printed range."""
    return bool(re.search(r"range's (?:low|high) end$", check["what"]))


def own(claim: Claim) -> list[Check]:
    """The checks that speak of the claim, the one that decided its verdict first. Controls are left out."""

    def rank(check: Check) -> tuple[Any, ...]:
        needs_little = check["verdict"] == "holds" and (is_range_end(check), check.get("anecdote", False))
        # Conditions that must hold together share a verdict. The one that fewest runs met has decided it.
        shows = [run.shows for run in runs(check)]
        shares = (together(check)[0] / len(shows), sum(shows) / len(shows)) if shows else (1, 1)
        return (
            check["verdict"] != claim["verdict"],
            needs_little or (False, False),
            shares,
            not check["figure"],
        )

    return sorted((check for check in claim["checks"] if "control" not in check), key=rank)


def lesser(claim: Claim) -> list[Check]:
    """The checks that can be folded away: all but the deciding one, and those of a few printed figures."""
    rest = own(claim)[1:]
    figures = [each for each in rest if each["figure"] and not is_range_end(each)]
    return [each for each in rest if not (len(figures) <= FEW and each in figures)]


def relation(check: Check) -> str:
    """Of an ordering, as in "below" or "at least". Of any other check it is ""."""
    if named := _RELATION.match(check["tolerance"]):
        return named[0]
    low, high = _ends(check)
    if math.isinf(low) == math.isinf(high):
        return ""
    strict = "ruled out" in check["tolerance"]
    return ("below" if strict else "at most") if math.isinf(low) else ("above" if strict else "at least")


def subject(check: Check) -> str:
    """What was measured, with a capital unless it opens with a symbol."""
    what = check["what"]
    return what[0].upper() + what[1:] if re.match(r"(?:a |[a-z]{2,}(?![a-z(]))(?<!log)", what) else what


def as_printed(check: Check) -> str:
    """As the text has it, or as its value where that is TeX or words."""
    if re.fullmatch(r"[\d.,%eE+−–~± -]+", check["printed"] or "") or not check["target"]:
        return re.sub("(?<![0-9%])-", "−", check["printed"] or "")
    return " to ".join(dict.fromkeys(amount(end, is_percent(check)) for end in check["target"]))


def _ends(check: Check) -> tuple[float, float]:
    low, high = check["passing"] or (math.nan, math.nan)
    return float(low), float(high)


def _bound(check: Check) -> tuple[str, float] | None:
    """Of an ordering: its relation, and its limit without the allowance for rounding."""
    if not (side := relation(check)):
        return None
    limit = _ends(check)[side in ("below", "at most")]
    if (rounding := _ROUNDING.search(check["tolerance"])) and math.isfinite(limit):
        allowance = float(rounding[1]) * max(1, abs(limit))
        limit += allowance if side in ("below", "at least") else -allowance
        limit = 0 if abs(limit) < 1e-6 * allowance else limit
    printed = (float(end) for end in check["target"] or [])
    return side, next((end for end in printed if math.isclose(end, limit, rel_tol=1e-8)), limit)


def _value_against(check: Check, other: float) -> str:
    """The measured value. Where it would look the same as the other, their difference is given too."""
    value, percent = measured(check), is_percent(check)
    digits = max(4, 1 + len(re.sub(r"\D", "", as_printed(check)).lstrip("0"))) if check["figure"] else 4
    shown = amount(value, percent, min(digits, 8))
    if value == other or amount(value, percent) != amount(other, percent):
        return shown
    return f"{shown}, {'higher' if value > other else 'lower'} by {_distance(abs(value - other), percent)}"


def _distance(size: float, percent: bool) -> str:
    return f"{number(100 * size, 2)} points" if percent else number(size, 2)


def _calculated(check: Check) -> str:
    value, percent, (low, high) = measured(check), is_percent(check), _ends(check)
    met = check["verdict"] == "holds"
    if check["tolerance"].startswith("1 is yes"):
        return "yes" if value else "no"
    if not check["passing"]:  # a cell of a table, whose rule is all in words
        printed = f"the text prints {as_printed(check)}, and " if check["printed"] else ""
        return f"{printed}we get {amount(value, percent)} ({check['tolerance']})"
    if bound := _bound(check):
        side, limit = bound
        needed = f"{'' if side.startswith('at ') else 'a value '}{side} {amount(limit, percent)}"
        if check["figure"] and check["target"] and limit not in map(float, check["target"]):
            needed += f" (the text prints {as_printed(check)})"
        return f"the claim needs {needed}, {'and' if met else 'but'} we get {_value_against(check, limit)}"
    if check["target"]:
        nearest = min(map(float, check["target"]), key=lambda end: abs(end - value))
        found = _value_against(check, nearest)
        return f"the text prints {as_printed(check)}, {'and' if met else 'but'} we get {found}"
    expected = low if low == high else (low + high) / 2
    if met and high - low < 1e-3 * max(1, abs(expected)):
        gap = abs(value - expected)
        closeness = (
            f"to within {number(gap, 1)}" if gap > 1e-15 * max(1, abs(expected)) else "to the last digit"
        )
        if check["cases"] > 1:  # Each case has a value of its own, and one of them would only puzzle.
            return f"we get what the claim needs {closeness}"
        return f"the claim needs {number(round(expected, 12))}, and we get that {closeness}"
    found = _value_against(check, expected)
    return f"the claim needs {number(round(expected, 12))}, {'and' if met else 'but'} we get {found}"


def _nearness(check: Check) -> str:
    """What a run had to do, as in "came within 10 points of the printed 90.2%"."""
    percent, (low, high) = is_percent(check), _ends(check)
    if not check["passing"]:
        limits = [run.limit for run in runs(check) if run.limit is not None]
        size = f" (typically {amount(median(limits), percent, 3)})" if limits else ""
        other = check.get("compared_with", "the value that each is compared with")
        return f"were {relation(check) or 'near'} {other}{size}"
    if bound := _bound(check):
        return f"were {bound[0]} {amount(bound[1], percent, 3)}"
    if percent and not check["target"]:
        return f"came within {_distance((high - low) / 2, percent)} of {amount((low + high) / 2, percent, 3)}"
    if check["target"]:
        first, last = map(float, check["target"])
        printed = f"the printed {as_printed(check)}"
        if (low, high) == (first, last):
            return f"gave {printed}"
        if math.isclose(first - low, high - last):
            return f"came within {_distance(high - last, percent)} of {printed}"
        if low > 0 and math.isclose(first / low, high / last):
            return f"came within a factor of {number(high / last, 2)} of {printed}"
    return f"fell between {amount(low, percent, 3)} and {amount(high, percent, 3)}"


def _summarised(check: Check, values: list[float]) -> str:
    """Of a printed median or mean, which is judged as that statistic of our runs."""
    ours = amount(measured(check), is_percent(check), 3)
    if "σ" in check["tally"] and values:
        ours += f" ± {amount(pstdev(values), is_percent(check), 2)}"
    joint = "and" if check["verdict"] == "holds" else "but"
    statistic = f"the {check['summary']} of our {len(runs(check))} runs"
    return f"the text prints {as_printed(check)}, {joint} {statistic} is {ours}"


def _counted(check: Check) -> str:
    if not (all_runs := runs(check)):
        return "no run went the way that this claim is about"
    finite = [run.value for run in all_runs if math.isfinite(run.value)]
    showing = sum(run.shows for run in all_runs)
    count = f"{showing} of {counted(len(all_runs), 'run')} {_nearness(check)}"
    parts = [_summarised(check, finite) if "summary" in check else count]
    if finite:
        low, high = (amount(end, is_percent(check), 3) for end in (min(finite), max(finite)))
        parts.append(f"they ranged from {low} to {high}" if low != high else f"each gave {low}")
    if lost := len(all_runs) - len(finite):
        parts.append(f"{lost} diverged")
    if together(check)[0] < showing:
        parts.append(f"{together(check)[0]} met the claim's other conditions too")
    return "; ".join(parts)


def finding_words(check: Check) -> str:
    """What the check found, to follow its subject and a colon."""
    if "values" in check:
        return f"{_counted(check)}."
    if check["cases"] > 1 and check["verdict"] == "holds":
        return f"{_calculated(check)}, in the worst of {check['cases']} cases."
    return f"{_calculated(check)}."


def sentence(check: Check) -> str:
    return f"{subject(check)}: {finding_words(check)}"


def tolerance(check: Check) -> str:
    """What would have passed, and why."""
    percent, (low, high) = is_percent(check), _ends(check)
    why = re.sub(r"\d[\d.]*e-\d+", lambda found: number(found[0]), check["tolerance"])
    if percent:
        why = re.sub(r"±(0\.\d+)", lambda found: f"±{_distance(float(found[1]), True)}", why)
    if not check["passing"] or _bound(check) or low == high or amount(low, percent) == amount(high, percent):
        return why
    return f"{amount(low, percent)} to {amount(high, percent)} ({why})"
