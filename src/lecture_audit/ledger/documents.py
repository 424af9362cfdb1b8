"""All the ledgers of a suite, each with the given text that it describes, if any."""

from collections import Counter
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from lecture_audit.ledger import repairs
from lecture_audit.ledger.comparing import compare, upgraded
from lecture_audit.ledger.reading import Reading
from lecture_audit.ledger.records import SUFFIX, Ledger
from lecture_audit.ledger.storage import load
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.text import files
from lecture_audit.text.sentences import Text

RECOGNISED = 0.25  # the share of sentences that a text and its ledger have in common, at least


class Unrelated(Unusable):
    """The file is no text of any ledger."""


def _load_with_repairs(path: Path, suite: Suite) -> Ledger:
    ledger = load(suite.writable(path) if suite.writable(path).exists() else path)
    return replace(ledger, repairs=repairs.load(path.with_name(ledger.name + repairs.SUFFIX)))


def ledgers_in(suite: Suite) -> list[Ledger]:
    paths = sorted(suite.claims.rglob(f"*{SUFFIX}"), key=lambda path: (len(path.parts), path))
    ledgers = [_load_with_repairs(path, suite) for path in paths]
    names = Counter(ledger.name for ledger in ledgers)
    if twice := [ledger for ledger in ledgers if names[ledger.name] > 1]:
        raise Unusable(f"{twice[0].path} and {twice[1].path} are ledgers of one name")
    return ledgers


@lru_cache(maxsize=256)
def _wordings(ledger: Ledger) -> tuple[frozenset[str], int]:
    """All that it knows, and how many of them the text had when it was written."""
    present = {record.fingerprint for record in ledger.records if not record.removed}
    return frozenset(record.fingerprint for record in ledger.records), len(present)


def ledger_of(ledgers: list[Ledger], text: Text, path: Path) -> Ledger | None:
    """A text is known by its sentences. Its name only decides between ledgers that fit equally."""
    present = {sentence.fingerprint for sentence in text.sentences}

    def kinship(ledger: Ledger) -> tuple[float, bool]:
        known = _wordings(upgraded(ledger, text))[0]
        return len(known & present) / max(
            1, min(_wordings(ledger)[1], len(present))
        ), ledger.name == path.stem

    scores = {ledger: kinship(ledger) for ledger in ledgers}
    best = max(scores, key=lambda each: (min(scores[each][0], 1), scores[each][1]), default=None)
    return best if best and scores[best][0] >= RECOGNISED else None


def _read_one(ledgers: list[Ledger], path: Path) -> Reading:
    text = files.read_text(path)
    if not (ledger := ledger_of(ledgers, text, path)):
        names = ", ".join(ledger.name for ledger in ledgers) or "there are none"
        raise Unrelated(f"{path}: does not match a ledger ({names}); `lecture-audit init` starts a new one")
    return compare(ledger, text, path)


def read_among(ledgers: list[Ledger], paths: list[Path]) -> tuple[dict[str, Reading], dict[Path, str]]:
    """The readings of those files that are texts of a ledger, and why each other file was passed over.

    A file that bears a ledger's name is never passed over, unless another file is that ledger's text.
    """
    found: dict[str, Reading] = {}
    passed_over: dict[Path, str] = {}
    for path in paths:
        try:
            if path.suffix.lower() not in files.SUFFIXES and not files.refusal(path):
                raise Unusable(f"{path}: not named as Markdown or plain text")
            reading = _read_one(ledgers, path)
        except Unusable as error:
            passed_over[path] = "it matches no ledger" if isinstance(error, Unrelated) else str(error)
            continue
        if (name := reading.ledger.name) in found:
            raise Unusable(f"{found[name].path} and {path} are both {name}: name the one to read")
        found[name] = reading
    unread = {ledger.name for ledger in ledgers} - found.keys()
    for path in passed_over:
        if path.stem in unread and (path.suffix.lower() in files.SUFFIXES or files.refusal(path)):
            _read_one(ledgers, path)
    return found, {path: why.removeprefix(f"{path}: ") for path, why in passed_over.items()}


def read_texts(ledgers: list[Ledger], path: Path) -> tuple[dict[str, Reading], dict[Path, str]]:
    """As `read_among`, of one file or of a folder's files. At least one must be a text of a ledger."""
    if not path.is_dir():
        reading = _read_one(ledgers, path)
        return {reading.ledger.name: reading}, {}
    found, passed_over = read_among(ledgers, files.files_in(path))
    if not found:
        names = ", ".join(ledger.name for ledger in ledgers) or "there are none"
        others = "; ".join(f"{each.name}: {why}" for each, why in passed_over.items())
        raise Unusable(f"{path}: holds no text that matches a ledger ({names}). {others}".strip())
    return found, passed_over


def read(ledgers: list[Ledger], path: Path | None) -> tuple[dict[str, Reading], dict[Path, str]]:
    """A reading of every ledger, with its text where there is one, and the files that were passed over."""
    found, passed_over = read_texts(ledgers, path) if path else ({}, {})
    return {ledger.name: found.get(ledger.name) or compare(ledger) for ledger in ledgers}, passed_over
