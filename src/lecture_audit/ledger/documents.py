"""Finding the text of each ledger of a suite, and comparing the two.

A ledger's text is the file that it names, or a given file that has enough of its sentences. A text that
cannot be read, and one that a ledger names and is not there, are errors.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from lecture_audit.ledger import repairs, storage
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import SUFFIX, Ledger
from lecture_audit.ledger.old_formats import upgraded
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite
from lecture_audit.text import files
from lecture_audit.text.sentences import Text

# A text has this share of its sentences in common with its ledger, and so many, unless that is all there are.
RECOGNISED, FEWEST = 0.25, 3


@dataclass(frozen=True)
class Documents:
    comparisons: dict[str, Comparison]  # of every ledger, by its name
    given: list[Comparison]  # those whose text was among the given paths
    passed_over: dict[Path, str]  # the other files among those, and why


def _load_with_repairs(path: Path, suite: Suite) -> Ledger:
    ledger = storage.load(suite.writable(path) if suite.writable(path).exists() else path)
    return replace(ledger, repairs=repairs.load(path.with_name(ledger.name + repairs.SUFFIX)))


def ledgers_in(suite: Suite) -> list[Ledger]:
    paths = sorted(suite.claims.rglob(f"*{SUFFIX}"), key=lambda path: (len(path.parts), path))
    ledgers = [_load_with_repairs(path, suite) for path in paths]
    names = Counter(ledger.name for ledger in ledgers)
    if twice := [ledger for ledger in ledgers if names[ledger.name] > 1]:
        raise Unusable(f"{twice[0].path} and {twice[1].path} are ledgers of one name")
    return ledgers


def _kinship(ledger: Ledger, text: Text) -> float:
    """The share of sentences that the two have in common, of whichever has fewer. It is 0 for too few."""
    wordings = upgraded(ledger, text).wordings
    present = {sentence.fingerprint for sentence in text.sentences}
    shared = len(present & {each.fingerprint for each in wordings})
    size = sum(not each.removed for each in wordings)
    return min(1, shared / max(1, min(size, len(present)))) if shared >= min(FEWEST, (size + 1) // 2) else 0


def _ledger_of(ledgers: Sequence[Ledger], text: Text, path: Path) -> Ledger | None:
    """The ledger that a text has most in common with. Its name only decides a tie."""
    scores = {ledger: (_kinship(ledger, text), ledger.name == path.stem) for ledger in ledgers}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best][0] >= RECOGNISED else None


def _unmatched(path: Path, ledgers: Sequence[Ledger]) -> Unusable:
    names = ", ".join(ledger.name for ledger in ledgers) or "there are none"
    return Unusable(f"{path}: does not match a ledger ({names}); `lecture-audit init` starts a new one")


def _recognise(
    ledgers: Sequence[Ledger], paths: Sequence[Path], named: dict[Path, Ledger], strictly: Sequence[Path]
) -> tuple[dict[Ledger, Comparison], dict[Path, str]]:
    """The comparisons of those files that are texts, and why each other file is passed over."""
    found: dict[Ledger, Comparison] = {}
    passed_over = {}
    others = [each for each in ledgers if each not in [named.get(path.resolve()) for path in paths]]
    for path in paths:
        ledger = named.get(path.resolve())
        may_be_other = not ledger and path not in strictly
        if may_be_other and (path.suffix.lower() not in files.SUFFIXES or not files.read_bytes(path).strip()):
            passed_over[path] = files.refusal(path) or "it is empty, or not named as Markdown or plain text"
            continue
        text = files.read_text(path)
        if not (ledger := ledger or _ledger_of(others, text, path)):
            if text.is_gb18030:
                raise Unusable(f"{path}: it matches no ledger, but {files.GB18030_DOUBT}")
            if not may_be_other:
                raise _unmatched(path, ledgers)
            passed_over[path] = "it matches no ledger"
        elif ledger in found:
            raise Unusable(f"{found[ledger].path} and {path} are both {ledger.name}: name the one to read")
        else:
            found[ledger] = compare(ledger, text, path)
    unread = {ledger.name for ledger in ledgers if ledger not in found}
    for path in passed_over:  # A file with a ledger's name is meant as its text, unless another file is.
        if path.stem in unread and (path.suffix.lower() in files.SUFFIXES or files.refusal(path)):
            files.read_text(path)
            raise _unmatched(path, ledgers)
    return found, passed_over


def read(suite: Suite, paths: Sequence[Path] = (), *, skip_unrelated: bool = False) -> Documents:
    """Compare every ledger of a suite: with its text among `paths`, the one that it names, or none.

    A file among `paths` has to be the text of a ledger, and a folder has to hold one. They need not with
    `skip_unrelated`, as in a hook. No other file then takes the place of one that a ledger names.
    """
    ledgers = ledgers_in(suite)
    named = {suite.text_named(each.text).resolve(): each for each in ledgers if each.text}
    listed = [file for path in paths for file in (files.files_in(path) if path.is_dir() else [path])]
    if skip_unrelated:
        listed += [suite.text_named(each.text) for path, each in named.items() if path.exists()]
    listed = list({path.resolve(): path for path in reversed(listed)}.values())[::-1]
    found, passed_over = _recognise(ledgers, listed, named, strictly=[] if skip_unrelated else paths)
    if paths and not found and not skip_unrelated:
        others = "; ".join(f"{path.name}: {why}" for path, why in passed_over.items())
        raise Unusable(f"{paths[0]}: holds no text that matches a ledger. {others}".strip())
    given = list(found.values())
    for ledger in (each for each in named.values() if each not in found):
        if not (path := suite.text_named(ledger.text)).exists():
            raise Unusable(
                f"{ledger.path.name} names the text {path}, which is not there. If it has moved, run "
                "`lecture-audit accept` on its new path; to do without it, delete the ledger's `text` key"
            )
        found[ledger] = compare(ledger, files.read_text(path), path)
    return Documents({each.name: found.get(each) or compare(each) for each in ledgers}, given, passed_over)
