"""A difference as the author reads it: the place, the state, and what to do."""

import shlex

from lecture_audit.cli.docstrings import statements_on
from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.plan.suite import Suite


def advice(reading: Reading, difference: Difference, suite: Suite) -> list[str]:
    if difference.state == "new":
        path = shlex.quote(str(reading.path)) if reading.path else "PATH"
        bind = (
            f"lecture-audit bind {path} {difference.line}:{difference.column if reading.path else 'COLUMN'}"
        )
        return [
            f"to excuse it: {bind} --excuse REASON",
            f"to test it:   {bind} --figure ID",
            '              then write a test under @claim.exact(figure="ID") that calls judge.exact',
        ]
    if difference.state in ("reworded", "lost") and difference.id:
        now = [f"text now: {difference.quote}"] if difference.quote else []
        keep = [f"if it is only rewritten, put <!-- audit: {difference.id} --> just before it"]
        tested = [f"we test:  {each}" for each in statements_on(suite.claims, difference.id)]
        return now + tested + keep * (difference.state == "lost")
    return []


def explain(reading: Reading, difference: Difference, suite: Suite) -> str:
    head = f"{reading.locate(difference)}: {difference.state}: {difference.message}"
    return "\n    ".join([head, *advice(reading, difference, suite)])
