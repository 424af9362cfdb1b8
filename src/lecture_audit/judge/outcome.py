"""The one rule that turns what a claim has shown into its verdict, and into red or green."""

from typing import Literal, NamedTuple

from lecture_audit.model.verdicts import AGAINST, Verdict


class Decision(NamedTuple):
    """A claim's verdict, and what pytest is to make of it."""

    verdict: Verdict
    outcome: Literal["passed", "failed", "xfailed", "skipped"]
    remark: str = ""  # why it fails, where the evidence does not say so itself


def decide(
    shown: Verdict, *, recorded: Verdict | None, edited: bool, runxfail: bool, illustration: bool = False
) -> Decision:
    """Give a claim's verdict and outcome. `shown` is what came of its test, and `recorded` is on record."""
    if shown in ("error", "not-run", "unverifiable"):
        return Decision(shown, "failed" if shown == "error" else "skipped")
    if shown not in AGAINST:
        if recorded == "refuted" and not edited:
            return Decision(shown, "failed", "on record as refuted, but the evidence agrees with the text")
        return Decision(shown, "passed")
    if illustration and shown == "seed-dependent":
        return Decision("unverifiable", "skipped", "too few seeds of our own experiment show it")
    if illustration:
        return Decision(
            "error", "failed", "our own experiment does not show it, which is no fault of the text"
        )
    if edited:
        return Decision(shown, "failed", f"{shown}: a claim touched by an edit passes only if it holds")
    # A trained finding covers either trained verdict, since other seeds may give the other.
    if recorded and (recorded == "refuted") == (shown == "refuted"):
        return Decision(shown, "failed" if runxfail else "xfailed")
    return Decision(shown, "xfailed" if shown == "seed-dependent" else "failed")
