"""Opening results of format 1, which releases 0.1.0 and 0.2.0 wrote.

That format kept much of a check in English, so this is the one place where such words are read back.
"""

import re
from math import isinf, nan
from typing import Any

from lecture_audit.model.verdicts import CALIBRATED, OUR_EXPERIMENT, weight_of
from lecture_audit.tolerances import usual_quantity

_RELATIONS = {"below": "<", "at most": "<=", "above": ">", "at least": ">=", "1 is yes": "true"}
_RELATIONS |= {"an upper bound, itself": "<", "an upper": "<=", "a lower bound, itself": ">", "a lower": ">="}
_SIZES = {
    "absolute": r"(?:±|limit, with )([\d.e-]+)(?![\d%])",
    "relative": r"±(\d+)%",
    "factor": r"a factor of ([\d.]+)",
}
_SINGLE_SEEDS = "the text speaks of single runs, which need only be plausible among ours"
_REASONS = {"illustration": OUR_EXPERIMENT, "calibration": CALIBRATED, "anecdote": _SINGLE_SEEDS}
_STATES = {"unchecked": "unclaimed", "empty": "dangling", "unconfirmed": "reworded"}


def _comparison(old: dict[str, Any]) -> dict[str, Any]:
    """Work out a check's relation, target and tolerance from its words and from the range that passed."""
    words = re.sub(r"; \d+ of \d+ pass|, which is per seed.*", "", old["tolerance"])
    relation = next((each for start, each in _RELATIONS.items() if words.startswith(start)), "=")
    sizes = {name: float(found[1]) for name, size in _SIZES.items() if (found := re.search(size, words))}
    sizes["relative"] = sizes.get("relative", 0) / 100
    target = old["target"]
    low, high = map(float, old["passing"] or (nan, nan))
    if relation == "=" and isinf(low) != isinf(high):  # It is about one end of a printed range.
        relation, target = ("<=", [target[0]] * 2) if isinf(low) else (">=", [target[1]] * 2)
    elif old["passing"] and relation not in ("=", "true"):
        limit = high if relation.startswith("<") else low
        target = [round(limit, 8) if "rounding" in words else limit] * 2
    elif old["passing"] and not any(sizes.values()):
        target = target or [(low + high) / 2] * 2
        sizes["absolute"] = 0 if low == high else high - float(target[1])
    elif old["passing"]:
        target = target or [high / sizes["factor"] if "factor" in sizes else (low + high) / 2] * 2
    kind = re.sub(r": (?:±|a factor|exactly).*?(?= \(|$)|^within [\d.e-]+: ", "", words)
    if " the limit" in words:
        kind = "float64 rounding" if sizes.get("absolute") else ""
    tolerance = {"name": kind, **sizes}
    return {"relation": relation, "target": target, "tolerance": tolerance, "limits": old["passing"]}


def _runs(group: dict[str, Any]) -> list[dict[str, Any]]:
    columns = {"value": "values", "passes": "shown", "seed": "seeds", "target": "limits"}
    return [
        {field: group[column][row] for field, column in columns.items() if column in group}
        for row in range(len(group.get("values", [])))
    ]


def _check(old: dict[str, Any]) -> dict[str, Any]:
    new = old | _comparison(old) | {"measured": nan if old["measured"] is None else old["measured"]}
    new["percent"] = bool(re.search("[%％]", old["printed"])) if old["printed"] else old.get("percent", False)
    new["of_an_end"] = bool(re.search(r"range's (?:low|high) end$", old["what"]))
    if counts := re.search(r"; (\d+) of (\d+) pass", old["tolerance"]):
        new["showing"], new["cases"] = counts.groups()
    if "values" in old:
        new["runs"] = _runs(old) + _runs(old.get("recorded", {}))
    if counts := re.match(r"(\d+) of (\d+) \w+; (\d+)(%?) needed", old.get("tally", "")):
        new["showing"], new["needed"] = (
            counts[1],
            int(counts[3]) / (100 if counts[4] else int(counts[2]) or 1),
        )
    if sd := re.search(r"σ is ([^,]+),", old.get("tally", "")):
        new["sd"] = sd[1]
    return new


def _claim(old: dict[str, Any]) -> dict[str, Any]:
    new = old | {"checks": list(map(_check, old["checks"])), "pending": old["message"] == "pending"}
    if old["verdict"] == "holds" or old.get("illustration"):
        new["confirms_nothing"] = next((why for flag, why in _REASONS.items() if old.get(flag)), "")
    if old.get("unconfirmed") and not old["failed"]:
        message = f"it was reworded after it was tested; the verdict on the old wording was {old['verdict']}"
        new |= {"verdict": "error", "message": message}
    if old["finding"]:
        old["finding"].setdefault("weight", weight_of(old["finding"]["verdict"]))
    return new


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Give the same results in format 2. Fields that it no longer has are ignored when it is converted."""
    for note in old.get("notes", []):
        note["state"] = _STATES.get(note["state"], note["state"])
    for cell in (cell for table in old["tables"] for row in table["rows"] for cell in row):
        if isinstance(cell, dict):
            cell["quantity"] = vars(usual_quantity(float(cell["median"]), cell.get("percent", False)))
    return old | {"format": 2, "claims": list(map(_claim, old["claims"]))}
