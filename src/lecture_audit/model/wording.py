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
    return f"{number(100 * size, 2)} percentage points" if percent else number(size, 2)


def _span(ends: tuple[float, float], percent: bool, digits: int = 4) -> str:
    return " to ".join(dict.fromkeys(amount(end, percent, digits) for end in ends))


def printed(check: Check) -> str:
    """Give the figure as the text has it, or its value where the text has TeX or words."""
    text = check.printed or ""
    if text and check.target and not check.of_an_end and not re.fullmatch(r"[\d.,%eE+−–~± -]+", text):
        return _span(check.target, check.percent)
    return re.sub(r"(?<![\d%])-", "−", text)


def _digits(check: Check) -> int:
    """Give how many digits to show of a value: one more than the text prints of it, and at least four."""
    lengths = (len(each.replace(".", "").lstrip("0")) for each in re.findall(r"[\d.]+", printed(check)))
    return min(8, 1 + max([3, *lengths]))


def _expected(check: Check) -> str:
    """Give what the claim needs, unless that is simply the printed figure."""
    if check.printed and check.relation == "=":
        return ""
    if check.target:
        target = _span(check.target, check.percent)
    else:
        own = [run.target for run in check.runs or [] if run.target is not None]
        target = check.compared_with or "each run's own target"
        target += f" (typically {amount(median(own), check.percent, 3)})" if own else ""
    return f"{RELATIONS[check.relation]} {target}".strip()


def _calculated(check: Check) -> str:
    """Give the measured value, and its distance from the target where they would look the same."""
    value, percent = check.measured, check.percent
    words = amount(value, percent, _digits(check))
    target = check.target[0] if check.target and _expected(check) else value
    if abs(gap := value - target) > 0 and amount(value, percent) == amount(target, percent):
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
    finite, runs = [run.value for run in check.runs if isfinite(run.value)], counted(len(check.runs), "run")
    if finite and min(finite) < max(finite):
        words += f", from {_span((min(finite), max(finite)), check.percent, 3)}"
    if diverged := len(check.runs) - len(finite):
        words += f", with {diverged} diverged"
    if check.summary:
        return f"{words}, over {runs}"
    alone = sum(run.passes for run in check.runs)
    together = f" ({check.showing} meet the other conditions too)" if check.showing < alone else ""
    return f"{words}, and {alone} of {runs} pass{together}"


def tolerance(check: Check) -> str:
    """Give the tolerance's size, the values that it lets pass, and its reason."""
    given, sizes = check.tolerance, []
    if check.target and isfinite(target := max(map(abs, check.target))):
        # Both kinds of slack come to one distance from this target.
        given = replace(given, absolute=max(given.absolute, given.relative * target), relative=0)
    if given.absolute:
        sizes.append(f"±{_distance(given.absolute, check.percent)}")
    if given.relative:
        sizes.append(f"±{amount(given.relative, percent=True)} of the target")
    if given.factor != 1:
        sizes.append(f"a factor of {number(given.factor)}")
    words = " or ".join(sizes) or f"±{_distance(0, check.percent)}"
    if check.relation == "=" and check.limits:
        low, high = (amount(end, check.percent, _digits(check)) for end in check.limits)
        words += f", so {low} to {high}" if low != high else ""
    why = "; ".join(filter(None, [given.name, given.reason]))
    return f"{words} ({why or 'a plain comparison'})"


def parts(check: Check) -> dict[str, str]:
    """Give a check's parts by name: printed, expected, measured and tolerance, as far as it has them."""
    if check.relation == "true":
        return {"expected": "yes", "measured": "yes" if check.measured else "no"}
    words = {"printed": printed, "expected": _expected, "measured": measured, "tolerance": tolerance}
    return {name: part for name, word in words.items() if (part := word(check))}


def check_line(check: Check) -> str:
    """Give a check on one line: "variance: printed 2.92; measured 2.917; tolerance ±0.005, so …"."""
    return f"{check.what}: " + "; ".join(f"{name} {part}" for name, part in parts(check).items())
