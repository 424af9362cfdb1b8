"""Differences as the author reads them: one entry for each sentence, with the next step."""

import shlex
from collections.abc import Iterable, Sequence

from lecture_audit.ledger.docstrings import statements_on
from lecture_audit.ledger.reading import Difference, Reading
from lecture_audit.ledger.repairs import faulted_entry, stand_in
from lecture_audit.model.suite import Suite

# An entry is headed by the state that has to be dealt with first.
URGENCY = ("ambiguous", "inconsistent", "lost", "reworded", "new", "changed", "unconfirmed", "dangling")
NOTES = ("unconfirmed", "dangling", "unclaimed", "empty")


def by_sentence(differences: Iterable[Difference]) -> list[list[Difference]]:
    entries: dict[object, list[Difference]] = {}
    for each in sorted(differences, key=lambda each: (each.line, each.column)):
        entries.setdefault(each.sentence or (each.line, each.column, each.id), []).append(each)
    rank = {state: index for index, state in enumerate(URGENCY)}
    return [sorted(entry, key=lambda each: rank.get(each.state, len(rank))) for entry in entries.values()]


def _ids(entry: Sequence[Difference], *states: str) -> list[str]:
    return list(dict.fromkeys(each.id for each in entry if each.id and each.state in states))


def _accepting(reading: Reading, ids: Sequence[str], path: str) -> list[str]:
    """An entry with an offered wording may have been repaired. One that was repaired before is again."""
    ids = list(dict.fromkeys(map(faulted_entry, ids)))
    offered = [id for id in ids if any(id in each.of for each in reading.ledger.repairs)]
    mended = [
        id
        for id in ids
        if stand_in(id) in reading.places
        or any(id in each.record.repaired for each in reading.places.get(id, ()))
    ]

    def command(repaired: Sequence[str]) -> str:
        words = [
            *(id for id in ids if id not in repaired),
            *(f"--repaired {id}" for id in ids if id in repaired),
        ]
        return f"lecture-audit accept {path} {' '.join(words)}"

    steps = [f"if it still says what we test: {command(mended)}"]
    return steps + (
        [f"if it now says our correction: {command([*mended, *offered])}"] if {*offered} - {*mended} else []
    )


def next_steps(reading: Reading, entry: Sequence[Difference]) -> list[str]:
    first = entry[0]
    path = shlex.quote(str(reading.path)) if reading.path else "PATH"
    bind = f"lecture-audit bind {path} {first.line}:{first.column if reading.path else 'COLUMN'}"
    means = " --means VALUE" if "which is unclear" in first.message else ""
    match first.state:
        case "ambiguous" if first.id and means:
            return [f"rewrite it, or say what it means: {bind} --figure {first.id}{means}"]
        case "inconsistent":
            return ["make its places agree"]
        case "lost":
            ids = _ids(entry, "lost")
            offered = [id for id in ids if any(id in each.of for each in reading.ledger.repairs)]
            repair = f"lecture-audit accept {path} " + " ".join(f"--repaired {id}" for id in offered)
            return [
                *(f"if it is only rewritten, put <!-- audit: {id} --> just before it" for id in ids[:1]),
                *([f"if it now says our correction: {repair}"] if offered else []),
                f"to retire what rests on it: lecture-audit accept {path}",
            ]
        case "reworded" | "unconfirmed":
            return _accepting(reading, _ids(entry, "reworded", "unconfirmed"), path)
        case "new":
            return [
                f"to excuse it: {bind} --excuse REASON",
                f"to test it:   {bind} --figure ID{means}",
                '              then write a test under @claim.exact(figure="ID") that calls judge.exact',
            ]
        case "changed":
            return [
                f"judge it with: lecture-audit --lecture={path} --changed",
                f"then: lecture-audit accept {path}",
            ]
        case "empty":
            return [f"to insert it: lecture-audit tables {path}"]
        case "unclaimed":
            return [f"to test it: {bind} --statement ID; or else: lecture-audit accept {path}"]
    return []


def advice(reading: Reading, entry: Sequence[Difference], suite: Suite) -> list[str]:
    """The sentence as it reads now, what we test of it, and what to do."""
    quotes = [each.quote for each in entry if each.quote and each.state not in ("new", "changed")]
    ids = map(faulted_entry, _ids(entry, "reworded", "lost", "unconfirmed"))
    tested = dict.fromkeys(statement for id in ids for statement in statements_on(suite.claims, id))
    new = [each for each in entry if each.state == "new"]
    return [
        *(f"text now: {quote}" for quote in quotes[:1]),
        *(f"we test:  {statement}" for statement in tested),
        *next_steps(reading, entry),
        *(next_steps(reading, new) if new and new[0] is not entry[0] else []),
    ]


def summary(reading: Reading, entry: Sequence[Difference]) -> list[str]:
    """The entry's first line, and one more for each other thing that is to be said of its sentence."""
    said: list[tuple[Difference, str]] = []
    for each in entry:
        if each.state in ("reworded", "unconfirmed") and len(ids := _ids(entry, each.state)) > 1:
            fate = "reads differently"
            if each.state == "unconfirmed":
                fate = "has been reworded or moved since it was tested"
            if all(other.state != each.state for other, _ in said):
                said.append((each, f"the sentence with {', '.join(ids)} {fate}"))
        elif each.state == "lost" and not each.quote and len(ids := _ids(entry, "lost")) > 1:
            if all(other.state != "lost" for other, _ in said):
                said.append((each, f"the sentence with {', '.join(ids)} is gone"))
        else:
            said.append((each, each.message))
    (first, message), state = said[0], "note" if said[0][0].state in NOTES else said[0][0].state
    more = dict.fromkeys(f"{each.state} at {each.line}:{each.column}: {text}" for each, text in said[1:])
    return [f"{reading.locate(first)}: {state}: {message}", *more]


def explain_entry(reading: Reading, entry: Sequence[Difference], suite: Suite) -> str:
    return "\n    ".join([*summary(reading, entry), *advice(reading, entry, suite)])
