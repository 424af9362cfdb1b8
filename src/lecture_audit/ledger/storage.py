"""The ledger's file. It mirrors the text, so that edits which merge in the text merge here too.

That is why no record states its line. Each says how far `down` it is from the one before, and names
its section only if that one's is another.
"""

import getpass
import hashlib
import json
import re
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from lecture_audit.ledger.records import FORMAT, ID, Comment, Ledger, Record
from lecture_audit.model.errors import Unusable
from lecture_audit.model.saving import write_whole
from lecture_audit.text.sentences import SKETCH
from lecture_audit.text.values import value_of

_STRING = re.compile(r'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:[^"\\\n]|\\.)*"|\'[^\'\n]*\'|(?P<comment>#.*)')
_RECORD = re.compile(r"\s*\[\[\s*sentence\s*\]\]")
_CONFLICT = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_LAST = -1  # the origin of comments that end the file


def _homes(source: str) -> tuple[list[tuple[int, list[int]]], list[Comment]]:
    """The line of each record and of each of its slots, and every comment with what it belongs to."""

    def masked(found: re.Match[str]) -> str:
        return found[0] if found["comment"] else found[0].replace("#", " ").replace("=", " ")

    origins: list[tuple[int, list[int]]] = []
    comments: list[Comment] = []
    waiting: list[str] = []
    for number, line in enumerate(_STRING.sub(masked, source).split("\n"), 1):
        code, sign, comment = line.partition("#")
        if not code.strip():
            waiting += [sign + comment] if sign else []
            continue
        if _RECORD.match(code):
            origins.append((number, []))
        origin, key = origins[-1][0] if origins else 0, code.partition("=")[0].strip().strip("\"'")
        if origins and (count := len(re.findall(r"\bprinted\s*=", code))):
            origins[-1][1].extend([number] * count)
            origin, key = number, ""
        comments += [Comment(each, origin, key, alone=True) for each in waiting]
        comments += [Comment(sign + comment, origin, key, alone=False)] if sign else []
        waiting = []
    return origins, comments + [Comment(each, _LAST, "", alone=True) for each in waiting]


def _placed(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    line, section = 0, ""
    for entry in entries:
        down = entry.pop("down", 0)
        if type(down) is not int:
            raise ValueError(f"down = {down!r} is not a count of lines")
        line += down
        entry["line"] = max(line, 1)
        entry.setdefault("section", section)
        section = section if entry.get("removed") else entry["section"]
    return entries


def _validate(record: Record) -> None:
    if not re.fullmatch(f"[0-9a-f]{{12}} (?:[0-9a-f]{{{SKETCH}}})?", f"{record.fingerprint} {record.sketch}"):
        raise ValueError(f"the fingerprint or sketch of line {record.line} is altered")
    if bad := [id for id in record.ids if not ID.fullmatch(id)]:
        raise ValueError(f"{bad[0]!r} is not an id: use letters, digits, '.', '_' and '-'")
    if record.cell and record.cell.count("/") != 2:
        raise ValueError(f"{record.cell!r} is not a table, a row and a column")
    for slot in record.numerals:
        if slot.ids:
            value_of(slot.means or slot.printed), value_of(slot.was or "0")
        roles = sum(map(bool, (slot.figure, slot.ends, slot.constant, slot.excuse)))
        if roles > 1 or len(slot.ends) not in (0, 2):
            raise ValueError(f"{slot.printed} on line {record.line} has conflicting roles")
        if slot.constant and not record.statements:
            raise ValueError(f"{slot.printed} on line {record.line} is a constant of no statement")


def parse(source: str, path: Path) -> Ledger:
    if conflict := _CONFLICT.search(source):
        line = source.count("\n", 0, conflict.start()) + 1
        raise Unusable(
            f"{path}:{line}: a merge conflict is left in the ledger: keep either side of it, "
            "then let `lecture-audit check` say what remains"
        )
    try:
        data = tomllib.loads(source)
        version = msgspec.convert(data["format"], int)
        if version > FORMAT:
            raise Unusable(f"{path}: format {version} is newer than this release reads ({FORMAT})")
        entries = msgspec.convert(data.get("sentence", []), list[dict[str, Any]])
        origins, comments = _homes(source) if "#" in source else ([], [])
        for entry, (origin, slot_origins) in zip(entries, origins, strict=False):
            entry["origin"] = origin
            for slot, slot_origin in zip(entry.get("numerals", []), slot_origins, strict=False):
                slot["origin"] = slot_origin
        if version == 1:
            from lecture_audit.ledger.format1 import migration

            entries = migration.entries(data | {"sentence": entries})
        elif unknown := data.keys() - {"format", "title", "sections", "sentence"}:
            raise ValueError(f"unknown key {unknown.pop()!r}")
        records = msgspec.convert(entries if version == 1 else _placed(entries), tuple[Record, ...])
        for record in records:
            _validate(record)
        sections = msgspec.convert(data.get("sections", {}), dict[str, str])
        return Ledger(path, msgspec.convert(data["title"], str), sections, records, version, tuple(comments))
    except KeyError as error:
        raise Unusable(f"{path}: damaged ledger: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise Unusable(f"{path}: damaged ledger: {error}") from None


def load(path: Path) -> Ledger:
    try:
        return parse(path.read_text(encoding="utf-8-sig"), path)
    except (OSError, UnicodeError) as error:
        raise Unusable(f"{path}: damaged ledger: {error}") from None


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


class _Writer:
    """Lines, each with the comments that it had. A comment whose line is gone moves to the next record."""

    def __init__(self, ledger: Ledger) -> None:
        self.lines: list[str] = []
        self.comments: dict[int, list[Comment]] = defaultdict(list)
        for comment in ledger.comments:
            self.comments[comment.origin].append(comment)
        kept = {record.origin for record in ledger.records}
        kept |= {slot.origin for record in ledger.records for slot in record.numerals}
        self.orphans = sorted(self.comments.keys() - kept - {0, _LAST}, reverse=True)

    def group(self, origin: int, keyed: list[tuple[str, str]]) -> None:
        """The lines of one record or slot, each under its key."""
        comments, keys = self.comments.pop(origin, []), {key for key, _ in keyed}
        self.lines += [each.text for each in comments if each.key not in keys]
        for key, line in keyed:
            indent = line[: len(line) - len(line.lstrip())]
            self.lines += [indent + each.text for each in comments if each.key == key and each.alone]
            beside = [each.text for each in comments if each.key == key and not each.alone]
            self.lines.append("  ".join([line, *beside]))

    def record(self, record: Record, down: int, section: str | None) -> None:
        self.lines.append("")
        while self.orphans and self.orphans[-1] < record.origin:
            self.group(self.orphans.pop(), [])
        fields = msgspec.to_builtins(record)
        slots = fields.pop("numerals", [])
        for key in ("line", "section", "origin"):
            fields.pop(key, None)
        place = ({"down": down} if down else {}) | ({} if section is None else {"section": section})
        keyed = [(key, f"{key} = {_toml(value)}") for key, value in (place | fields).items()]
        opening = [("numerals", "numerals = [")] if len(slots) > 1 else []
        self.group(record.origin, [("[[sentence]]", "[[sentence]]"), *keyed, *opening])
        for slot in slots:
            origin = slot.pop("origin", None)
            line = f"    {_toml(slot)}," if opening else f"numerals = [{_toml(slot)}]"
            self.group(origin or 0, [("", line)])
        self.lines += ["]"] if opening else []


def render(ledger: Ledger) -> str:
    assert ledger.format == FORMAT, "a ledger of format 1 is upgraded, with its text, before it is written"
    writer = _Writer(ledger)
    head = [("format", f"format = {FORMAT}"), ("title", f"title = {_toml(ledger.title)}"), ("\n", "")]
    titles = [(label, f"{_key(label)} = {_toml(title)}") for label, title in ledger.sections.items()]
    writer.group(0, [*head, ("[sections]", "[sections]"), *titles])
    line, section = 0, ""
    for record in ledger.records:
        if record.removed:  # it has no line, and no say in the section of the next
            writer.record(record, 0, record.section if record.section != section else None)
        else:
            writer.record(record, record.line - line, record.section if record.section != section else None)
            line, section = record.line, record.section
    for origin in [*reversed(writer.orphans), _LAST]:
        writer.group(origin, [])
    return "\n".join([*writer.lines, ""])


def save(ledger: Ledger, target: Path) -> None:
    """With the line ends and the byte order mark that the file has."""
    try:
        before = target.read_bytes() if target.exists() else b""
        written = render(ledger).replace("\n", "\r\n" if b"\r\n" in before else "\n")
        content = written.encode("utf-8-sig" if before.startswith(b"\xef\xbb\xbf") else "utf-8")
        if content != before:
            write_whole(target, content)
    except OSError as error:
        raise Unusable(f"{target}: {error.strerror}") from None
    except UnicodeError:
        raise Unusable("an id or a reason is not valid text in this terminal's encoding") from None


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Hold this from loading a suite's ledgers until they are saved, so that two writers take turns."""
    from filelock import FileLock

    name = hashlib.sha256(f"{getpass.getuser()} {folder.resolve()}".encode(errors="replace")).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"lecture-audit-{name}.lock")):
        yield
