"""The page's vocabulary: what each sign, weight and kind of claim means to a reader."""

import re
from typing import NamedTuple


class Sign(NamedTuple):
    symbol: str
    name: str
    meaning: str


SIGNS = {
    "holds": Sign("✓", "holds", "The evidence agrees."),
    "qualified": Sign("≈", "qualified", "True under a condition that the text omits."),
    "seed-dependent": Sign(
        "◐",
        "seed-dependent",
        "Too few of our training runs show it: a number needs half of them, and a statement four in five.",
    ),
    "not-reproduced": Sign("∅", "not reproduced", "Hardly any of our training runs shows it."),
    "refuted": Sign("✗", "refuted", "False, by proof or counterexample."),
    "unverifiable": Sign("?", "unverifiable", "There is nothing to compute."),
    "error": Sign("!", "test error", "No evidence: the test crashed, or lost its place in the text."),
    "not-run": Sign("…", "not run", "No evidence: no test of it has been run."),
    "repaired": Sign(
        "✎", "repaired", "The author says that it now states our correction. Its words are not tested."
    ),
    "consistent": Sign("○", "consistent", "It agrees with our runs, but that does not confirm it."),
    "relied-on": Sign(
        "↗", "relied on", "It is not judged. An experiment or a test of something else relies on it."
    ),
    "excused": Sign("†", "excused", "This numeral is not checked, for a stated reason."),
    "open": Sign("!", "unchecked", "No claim or excuse covers this numeral."),
}
WEIGHTS = {
    "error": "A reader would be misled.",
    "slip": "False as written, but nearby lines put it right.",
    "replication": "Too many of our runs went otherwise. The text's own runs may have gone as it says.",
}
KINDS = {
    "identity": "A general statement, tried on many examples",
    "exact": "Computed exactly",
    "sampled": "Estimated from samples",
    "trained": "Judged by training, over many runs",
    "unverifiable": "Nothing to compute",
}


def case_name(case: str) -> str:
    """Give a case's name in its own letters. pytest writes what is not ASCII as escapes."""
    escape = r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))"
    return re.sub(escape, lambda found: chr(int(found[found.lastindex or 1], 16)), case)
