"""The page's vocabulary: what each sign, weight and term means to a reader."""

import re
from typing import NamedTuple


class Sign(NamedTuple):
    symbol: str
    name: str
    meaning: str


HOLDS = Sign("✓", "holds", "The evidence agrees.")
WRONG = Sign("✗", "wrong", "It is false, by proof or counterexample.")
LUCKY = Sign("◐", "you may not get this", "Some of our training runs show it, but too few to rely on.")
MISSED = Sign("∅", "not reproduced", "Under a tenth of our training runs show it.")
CONDITIONAL = Sign("≈", "true under a condition", "It is true under a condition that the text leaves out.")
UNCOUNTED = Sign("○", "not counted", "Neither for nor against the text. So is a number with dots beneath it.")
MISSING = Sign("!", "no evidence", "Its test crashed or has not been run, or there is none.")
SIGNS = [HOLDS, WRONG, LUCKY, MISSED, CONDITIONAL, UNCOUNTED, MISSING]

# How a claim or a place in the text can stand, each with its sign. The first eight are the verdicts.
STANDINGS = {
    "holds": HOLDS,
    "refuted": WRONG,
    "seed-dependent": LUCKY,
    "not-reproduced": MISSED,
    "qualified": CONDITIONAL,
    "unverifiable": UNCOUNTED._replace(meaning="There is nothing to compute."),
    "error": MISSING._replace(meaning="The test crashed, or lost its place in the text."),
    "not-run": MISSING._replace(meaning="No test of it has been run."),
    "open": MISSING._replace(meaning="No test covers this number."),
    "repaired": UNCOUNTED._replace(meaning="The author says that it now states our correction."),
    "consistent": UNCOUNTED._replace(meaning="It agrees with our runs, but that does not confirm it."),
    "relied-on": UNCOUNTED._replace(meaning="An experiment, or a test of something else, relies on it."),
    "excused": UNCOUNTED._replace(meaning="This number is not checked, for a stated reason."),
}


class Doubt(NamedTuple):
    """One of the lists on the first screen. The first of its verdicts gives it its name and sign."""

    verdicts: tuple[str, ...]
    meaning: str


DOUBTS = {
    "wrong": Doubt(("refuted",), "False, by proof or counterexample."),
    "lucky": Doubt(
        ("seed-dependent", "not-reproduced"),
        "Too few of our training runs show it. The author's runs may well have.",
    ),
    "conditional": Doubt(("qualified",), "Right, given something that the text leaves out."),
}
WEIGHTS = {"error": "A reader would be misled.", "slip": "False as written, but nearby lines put it right."}
KINDS = {
    "identity": "A general statement, tried on many examples",
    "exact": "Computed exactly",
    "sampled": "Estimated from samples",
    "trained": "Judged by training, over many runs",
    "unverifiable": "Nothing to compute",
}
GROUPS = {  # the claims that are counted apart
    "repaired": "Repaired by the author",
    "confirms-nothing": "Illustrations and calibrations",
    "correction": "Our corrections",
}
TERMS = {
    "claim": "One statement of the text, in our English, with a test of it. A statement that is tested for "
    "several cases gives a claim for each.",
    "figure": "A number that the text prints.",
    "tolerance": "How far our value may lie from the expected one. It is in the unit of that value, unless "
    "it names another. With ±0, a comparison has to hold exactly.",
    "run, seed": "A run is one training from start to end. Its seed fixes its random numbers, so runs differ "
    "only by luck. A figure holds if half of our runs show it, and any other result if four in five do.",
    "setting": "A value that training needs, such as the learning rate. It is stated in the text, inferred "
    "from it, assumed by us, or given by whoever ran this audit.",
    "survey": "A large batch of training that we did beforehand. It tried the ordinary choices for the "
    "assumed settings, and took those that agree best with the text's figures.",
    "own and recorded runs": "An audit trains a few runs of its own. The survey left a record of more runs, "
    "on fresh seeds. They count too, as long as the settings and the training code are the same.",
    "90% interval": "The range in which the true share of runs probably lies, given how few we have.",
    "diverged, frozen": "A run has diverged if its numbers became infinite or undefined, and is frozen if "
    "its training came to a standstill. Such a run may show a result for the wrong reason.",
    "control": "Something false that we put to the same test, to show that the test can fail.",
    "illustration": "An experiment of our own, which the text does not report. It confirms nothing.",
    "calibration": "A figure from which we inferred a setting. That we then get it confirms nothing.",
    "ledger": "The audit's list of a text's figures and sentences, by which it notices an edit.",
}


def case_name(case: str) -> str:
    """Give a case's name in its own letters. pytest writes what is not ASCII as escapes."""
    escape = r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))"
    return re.sub(escape, lambda found: chr(int(found[found.lastindex or 1], 16)), case)
