"""The one rule that turns a claim's verdict into red or green."""

from typing import Literal

from lecture_audit.model.verdicts import AGAINST, AGREEING, Verdict

Outcome = Literal["passed", "failed", "xfailed", "skipped"]


def decide(shown: Verdict, allowed: Verdict, *, falls_short: bool) -> tuple[Outcome, str]:
    """Give pytest's outcome, and why it is a failure. `allowed` is the claim's verdict on record."""
    if shown not in (*AGAINST, *AGREEING):
        return "failed" if shown == "error" else "skipped", ""
    if allowed == "refuted" != shown:
        return "failed", "on record as refuted, but the evidence does not refute it"
    if falls_short:
        return "failed", f"{shown} is worse than its verdict on record, which is {allowed}"
    return "xfailed" if shown in AGAINST else "passed", ""
