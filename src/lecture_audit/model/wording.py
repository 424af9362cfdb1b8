"""Numbers and checks in words. The terminal, the review and the page all show these."""

import re
from dataclasses import replace
from math import isfinite, isnan
from statistics import median

from lecture_audit.model.schema import Check

RELATIONS = {"=": "", "<": "below", "<=": "at most", ">": "above", ">=": "at least"}


def number(value: float, digits: int = 4, *, padded: bool = False) -> str:
    """Give a number to so many significant digits, in a spelling that the reader of texts reads back.

    No digit before the point is dropped under a million. With `padded`, 0.47 is 0.470 at three digits.
    """
    if not isfinite(value):
        return "NaN" if isnan(value) else "∞" if value > 0 else "−∞"
    text = f"{value + 0.0:{'#' if padded else ''}.{digits}g}"  # Adding zero turns −0.0 into 0.0.
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(float(text)) < 1e6:
        text = f"{value:.0f}"
    return re.sub(r"\.?e\+?(-?)0*", r"e\1", text).rstrip(".").replace("-", "−")


def amount(value: float, percent: bool, digits: int = 4, *, padded: bool = False) -> str:
    """Give a number, or with `percent` a share as a percentage."""
    if percent and isfinite(value):
        return f"{number(100 * value, digits, padded=padded)}%"
    return number(value, digits, padded=padded)


def counted(count: int, singular: str, plural: str = "") -> str:
    """Give a count with its noun, as in "1 run" or "2 runs"."""
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def _distance(size: float, percent: bool) -> str:
    return f"{number(100 * size, 2)} points" if percent else number(size, 2)


def _span(ends: tuple[float, float], percent: bool, digits: int = 4) -> str:
    return " to ".join(dict.fromkeys(amount(end, percent, digits) for end in ends))


def printed(check: Check) -> str:
    """Give the figure as the text has it, or its value where the text has TeX or words."""
    if not check.printed or not check.target or re.fullmatch(r"[\d.,%eE+−–~± -]+", check.printed):
        return check.printed or ""
    return _span(check.target, check.percent)


def _expected(check: Check) -> str:
    """Give what the claim needs, unless that is simply the printed figure."""
    if check.printed and check.relation == "=":
        return ""
    target = _span(check.target, check.percent) if check.target else check.compared_with
    if not check.target:
        target = target or "each run's own target"
        if own := [run.target for run in check.runs or [] if run.target is not None]:
            target += f" (typically {amount(median(own), check.percent, 3)})"
    return f"{RELATIONS[check.relation]} {target}".strip()


def _calculated(check: Check) -> str:
    """Give the measured value, and its distance from the target where they would look the same."""
    value, percent = check.measured, check.percent
    digits = len(re.sub(r"\D", "", printed(check)).lstrip("0"))
    words = amount(value, percent, min(8, max(4, digits + 1)))
    target = check.target[0] if check.target and _expected(check) else value
    if abs(value - target) > 0 and amount(value, percent) == amount(target, percent):
        gap = value - target
        words += f" ({'higher' if gap > 0 else 'lower'} by {_distance(abs(gap), percent)})"
    if check.control:
        return f"{words}, and {check.showing} of {check.cases} pass"
    return f"{words}, the worst of {check.cases} cases" if check.cases > 1 else words


def measured(check: Check) -> str:
    """Give what we measured: one value, or the middle and the range of our runs, and how many pass."""
    if check.runs is None:
        return _calculated(check)
    if not check.runs:
        return "nothing, as no run went the way that this is about"
    words = f"{check.summary or 'median'} {amount(check.measured, check.percent, 3)}"
    if check.sd is not None:
        words += f" ± {amount(check.sd, check.percent, 2)}"
    finite, passing = [run.value for run in check.runs if isfinite(run.value)], check.showing
    details = [_span((min(finite), max(finite)), check.percent, 3)] if finite else []
    details += [f"{len(check.runs) - len(finite)} diverged"] if len(finite) < len(check.runs) else []
    words += f" of {counted(len(check.runs), 'run')} ({', '.join(details)})"
    if check.summary:
        return words
    if (alone := sum(run.passes for run in check.runs)) > passing:
        return f"{words}, of which {alone} pass this and {passing} the claim's other conditions too"
    return f"{words}, of which {counted(passing, 'passes', 'pass')}"


def tolerance(check: Check) -> str:
    """Give the tolerance's size, the values that it lets pass, and its reason. A plain ordering has none."""
    given, sizes = check.tolerance, []
    if check.target and isfinite(target := max(map(abs, check.target))):
        # Both kinds of slack come to one distance from this target.
        given = replace(given, absolute=max(given.absolute, given.relative * target), relative=0)
    if given.absolute:
        sizes.append(f"±{_distance(given.absolute, check.percent)}")
    if given.relative:
        sizes.append(f"±{amount(given.relative, percent=True)}")
    if given.factor != 1:
        sizes.append(f"a factor of {number(given.factor)}")
    words = " or ".join(sizes) or "none"
    if (
        check.relation == "="
        and check.limits
        and len({amount(end, check.percent) for end in check.limits}) > 1
    ):
        words += f", so {_span(check.limits, check.percent)}"
    why = "; ".join(filter(None, [given.name, given.reason]))
    return f"{words} ({why})" if why else ""


def parts(check: Check) -> dict[str, str]:
    """Give a check's parts by name: printed, expected, measured and tolerance, as far as it has them."""
    if check.relation == "true":
        return {"expected": "yes", "measured": "yes" if check.measured else "no"}
    words = {"printed": printed, "expected": _expected, "measured": measured, "tolerance": tolerance}
    return {name: part for name, word in words.items() if (part := word(check))}


def check_line(check: Check) -> str:
    """Give a check on one line: "variance: printed 2.92; measured 2.917; tolerance ±0.005, so …"."""
    return f"{check.what}: " + "; ".join(f"{name} {part}" for name, part in parts(check).items())
