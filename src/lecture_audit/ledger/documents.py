"""All the ledgers of a suite, each with the given text that it describes, if any."""

from pathlib import Path

from lecture_audit.errors import Unusable
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import SUFFIX, Ledger, load, short
from lecture_audit.plan.suite import Suite
from lecture_audit.text.files import read_text, texts_in
from lecture_audit.text.sentences import Text

RECOGNISED = 0.25  # the share of sentences that a text and its ledger have in common, at least


def ledgers_in(suite: Suite) -> list[Ledger]:
    paths = sorted(suite.claims.rglob(f"*{SUFFIX}"), key=lambda path: (len(path.parts), path))
    ledgers = [load(suite.writable(path) if suite.writable(path).exists() else path) for path in paths]
    names = [ledger.name for ledger in ledgers]
    if twice := [ledger for ledger in ledgers if names.count(ledger.name) > 1]:
        raise Unusable(f"{twice[0].path} and {twice[1].path} are ledgers of one name")
    return ledgers


def _kinship(ledger: Ledger, text: Text) -> float:
    known = ledger.others | {short(record.fingerprint) for record in ledger.records}
    present = {short(sentence.fingerprint) for sentence in text.sentences}
    return len(known & present) / max(1, min(len(known), len(present)))


def read(ledgers: list[Ledger], path: Path | None) -> tuple[dict[str, Reading], list[Path]]:
    """A reading of every ledger, and the files in a folder of texts that belong to none."""
    found: dict[str, Reading] = {}
    strangers = []
    for file in [] if path is None else texts_in(path) if path.is_dir() else [path]:
        text = Text(read_text(file))
        ledger = max(ledgers, key=lambda each: _kinship(each, text), default=None)
        if ledger is None or _kinship(ledger, text) < RECOGNISED:
            strangers.append(file)
        elif ledger.name in found:
            raise Unusable(
                f"{found[ledger.name].path} and {file} are both {ledger.name}: name the one to read"
            )
        else:
            found[ledger.name] = Reading(ledger, text, file)
    if path is not None and not found:
        names = ", ".join(ledger.name for ledger in ledgers) or "there are none"
        what = "holds no text that matches" if path.is_dir() else "does not match"
        raise Unusable(f"{path}: {what} a ledger ({names}); `lecture-audit init` starts a new one")
    return {ledger.name: found.get(ledger.name) or Reading(ledger) for ledger in ledgers}, strangers
