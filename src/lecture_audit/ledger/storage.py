"""Reading and writing a ledger's file.

The file mirrors the text, so that edits which merge in the text merge here too. That is why no wording
states its line. Each says how far `down` it is from the one before, and names its section only if that
one's is another.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from lecture_audit.ledger import old_formats
from lecture_audit.ledger.contents import FORMAT, ID, Ledger, Wording
from lecture_audit.ledger.likeness import SKETCH
from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.saving import write_whole
from lecture_audit.text.values import value_of

_CONFLICT = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_OPENING = re.compile(r"^(?:[ \t]*(?:#.*)?\n)*[ \t]*\[\[\s*sentence\s*\]\]", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*"|\'[^\'\n]*\'|(#.*)')


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    title: str
    text: str = ""
    sections: dict[str, str] = {}
    sentence: list[dict[str, Any]] = []


def _placed(entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The file's sentences, each with its own line and section."""
    line, section = 0, ""
    for origin, entry in enumerate(entries, 1):
        down = entry.pop("down", 0)
        if type(down) is not int:
            raise ValueError(f"down = {down!r} is not a count of lines")
        line += down
        placed: dict[str, Any] = {"line": max(line, 1), "section": section, "origin": origin} | entry
        section = section if entry.get("removed") else placed["section"]
        yield placed


def _validate(wording: Wording) -> None:
    hashes = f"{wording.fingerprint} {wording.sketch}"
    if not re.fullmatch(f"[0-9a-f]{{12}}(?:[0-9a-f]{{4}})? (?:[0-9a-f]{{{SKETCH}}})?", hashes):
        raise ValueError(f"the fingerprint or sketch of line {wording.line} is altered")
    if wording.cell and wording.cell.count("/") != 2:
        raise ValueError(f"{wording.cell!r} is not a table, a row and a column")
    figures = [id for slot in wording.numerals for id in slot.ids]
    for id in (*wording.statements, *wording.split_from, *figures):
        if not ID.fullmatch(id):
            raise ValueError(f"{id!r} is not an id: use letters, digits, '.', '_' and '-'")
    for slot in wording.numerals:
        if slot.ids:
            value_of(slot.means or slot.printed)  # It raises if that spells no value.
        roles = sum(map(bool, (slot.figure, slot.ends, slot.constant, slot.excuse)))
        if roles > 1 or len(slot.ends) not in (0, 2):
            raise ValueError(f"{slot.printed} on line {wording.line} has conflicting roles")
        if slot.constant and not wording.statements:
            raise ValueError(f"{slot.printed} on line {wording.line} is a constant of no statement")


def parse(source: str, path: Path) -> Ledger:
    if conflict := _CONFLICT.search(source):
        line = source.count("\n", 0, conflict.start()) + 1
        raise Unusable(
            f"{path}:{line}: a merge conflict is left in the ledger: keep either side of it, "
            "then let `lecture-audit check` say what remains"
        )
    with using(path, "damaged ledger: {}"):
        data = tomllib.loads(source)
        version = msgspec.convert(data["format"], int)
        if version > FORMAT:
            raise Unusable(f"{path}: format {version} is newer than this release reads ({FORMAT})")
        file = msgspec.convert(old_formats.in_todays_keys(data, version), _File)
        wordings = msgspec.convert(list(_placed(file.sentence)), tuple[Wording, ...])
        for wording in wordings:
            _validate(wording)
        return Ledger(path, file.title, file.text, file.sections, wordings, version, source)


def load(path: Path) -> Ledger:
    with using(path, "damaged ledger: {}"):
        return parse(path.read_text(encoding="utf-8-sig"), path)


def _comments(source: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(source))) if "#" in source else []


def _item(key: str, value: Any) -> Any:
    """A value as tomlkit is to lay it out: each numeral on a line of its own, and no table but the titles."""
    import tomlkit

    if key == "numerals":
        slots = tomlkit.array()
        slots.extend(_item("", slot) for slot in value)
        return slots.multiline(len(value) > 1)
    if isinstance(value, dict) and key != "sections":
        inline = tomlkit.inline_table()
        inline.update(value)
        return inline
    return value


def _update(table: Any, wanted: dict[str, Any]) -> None:
    """Give a table of tomlkit's these values. What has the right value already is not touched."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if key == "numerals" and len(table.get(key, ())) == len(value):
            for slot, wanted_slot in zip(table[key], value, strict=True):
                _update(slot, wanted_slot)
        elif key == "sections" and key in table:
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = _item(key, value)


def _piece(old: str, wanted: dict[str, Any], is_sentence: bool) -> str:
    """One piece of the file with these values. tomlkit is slow, so it gets only the pieces that change."""
    import tomlkit

    if tomllib.loads(old) == ({"sentence": [wanted]} if is_sentence else wanted):
        return old
    document: Any = tomlkit.parse(old if _comments(old) else "\n[[sentence]]\n" * is_sentence)
    if is_sentence:
        document.pop("sections", None)  # If they were moved down here, they go back to the head.
    _update(document["sentence"][0] if is_sentence else document, wanted)
    return tomlkit.dumps(document)


def _entries(ledger: Ledger) -> Iterator[dict[str, Any]]:
    """Each wording as the file has it."""
    line, section = 0, ""
    for wording in ledger.wordings:
        fields = msgspec.json.decode(msgspec.json.encode(wording))
        place: dict[str, Any] = {}
        if wording.line != line and not wording.removed:
            place["down"] = wording.line - line
        if wording.section != section:
            place["section"] = wording.section
        if not wording.removed:  # A removed wording has no line, and no say in the section of the next.
            line, section = wording.line, wording.section
        yield place | {key: each for key, each in fields.items() if key not in ("line", "section", "origin")}


def render(ledger: Ledger) -> str:
    """The file's content, with every comment that it had. One whose line is gone stays near its place."""
    source = ledger.source.rstrip("\n") + "\n"
    cuts = [0, *(found.start() for found in _OPENING.finditer(source)), len(source)]
    pieces = dict(enumerate(source[start:end] for start, end in pairwise(cuts)))
    kept = {0, *(wording.origin for wording in ledger.wordings)}
    dropped = [origin for origin in pieces if origin not in kept]

    def with_comments(origin: int, wanted: dict[str, Any], is_sentence: bool = True) -> str:
        old = pieces.pop(origin, "")
        new = _piece(old, wanted, is_sentence)
        strays = [*(Counter(_comments(old)) - Counter(_comments(new))).elements()]
        while dropped and dropped[0] < origin:
            strays += _comments(pieces.pop(dropped.pop(0)))
        return "".join(f"{comment}\n" for comment in strays) + new

    head = {"format": FORMAT, "title": ledger.title} | ({"text": ledger.text} if ledger.text else {})
    written = [with_comments(0, head | {"sections": ledger.sections}, is_sentence=False)]
    written += map(with_comments, [each.origin for each in ledger.wordings], _entries(ledger))
    written += [f"{comment}\n" for piece in pieces.values() for comment in _comments(piece)]
    return "".join(written)


def save(ledger: Ledger, target: Path) -> None:
    """Write a ledger, with the line ends and the byte order mark that its file has."""
    with using(target, "an id or a reason is not valid text in this terminal's encoding ({})"):
        before = target.read_bytes() if target.exists() else b""
        written = render(ledger).replace("\n", "\r\n" if b"\r\n" in before else "\n")
        content = written.encode("utf-8-sig" if before.startswith(b"\xef\xbb\xbf") else "utf-8")
        if content != before:
            write_whole(target, content)
