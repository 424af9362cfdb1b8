"""The ledger file: every sentence that holds a numeral or a statement, without its words."""

import dataclasses
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args, get_origin

from lecture_audit.errors import Unusable
from lecture_audit.saving import write_whole
from lecture_audit.text.sentences import SKETCH, Sentence, Text
from lecture_audit.text.values import Sense, Value, value_of

FORMAT = 1
SUFFIX = ".ledger.toml"
ID = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


@dataclass
class Slot:
    """One numeral of a sentence. It is open until it has a figure's id, an excuse, or is a constant."""

    printed: str
    figure: str = ""
    ends: list[str] = field(default_factory=list)  # a range that repeats two figures: their ids
    constant: bool = False  # part of a formula that one of the sentence's statements covers
    excuse: str = ""
    sense: str = "equal"
    below: int = 0  # lines under the sentence's first
    was: str = ""  # as first audited, once the author has changed it
    removed: bool = False

    @property
    def ids(self) -> list[str]:
        return [self.figure] if self.figure else self.ends

    @property
    def is_open(self) -> bool:
        return not (self.ids or self.constant or self.excuse)

    @property
    def value(self) -> Value:
        return value_of(self.printed)


@dataclass(eq=False)
class Record:
    section: str
    line: int
    fingerprint: str
    sketch: str
    statements: list[str] = field(default_factory=list)
    below: dict[str, int] = field(default_factory=dict)  # for a statement that starts on a later line
    numerals: list[Slot] = field(default_factory=list)
    reworded: bool = False  # since it was first audited
    repaired: list[str] = field(default_factory=list)  # statements whose finding the author has mended
    removed: bool = False

    @classmethod
    def of(cls, sentence: Sentence, text: Text) -> "Record":
        line = text.position(sentence.start)[0]
        slots = [
            Slot(n.printed, sense=n.sense, below=text.position(n.start)[0] - line) for n in sentence.numerals
        ]
        return cls(sentence.section, line, sentence.fingerprint, sentence.sketch, numerals=slots)

    def section_of(self, sentence: Sentence | None) -> str:
        """Numbers follow the text. A name is ours, for a text whose sections have none, and stays."""
        return (
            sentence.section
            if sentence and sentence.section and not self.section[:1].isalpha()
            else self.section
        )

    @property
    def slots(self) -> list[Slot]:
        """Those still in the text, in its order."""
        return [slot for slot in self.numerals if not slot.removed]

    @property
    def ids(self) -> list[str]:
        return [*self.statements, *(id for slot in self.slots for id in slot.ids)]


@dataclass
class Ledger:
    path: Path
    title: str
    structural: int = 0  # how many numerals are section numbers, years, indices and the like
    sections: dict[str, str] = field(default_factory=dict)  # our English titles
    others: set[str] = field(default_factory=set)  # short fingerprints of the sentences without a record
    records: list[Record] = field(default_factory=list)
    stored: list[Record] = field(default_factory=list)  # the file's records, in its order

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX)

    def survey(self, text: Text) -> None:
        recorded = {record.fingerprint for record in self.records if not record.removed}
        self.others = {short(each.fingerprint) for each in text.sentences if each.fingerprint not in recorded}
        self.structural = text.structural


def short(fingerprint: str) -> str:
    return fingerprint[:6]


def _expect(value: Any, kind: Any, name: str) -> Any:
    """The value, if it has the annotated type. Tables become dataclasses."""
    if dataclasses.is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        types = {each.name: each.type for each in dataclasses.fields(kind)}
        if unknown := value.keys() - types:
            raise ValueError(f"unknown key {unknown.pop()!r}")
        return kind(**{key: _expect(each, types[key], key) for key, each in value.items()})
    if type(value) is not (get_origin(kind) or kind):
        raise ValueError(f"{name} has the wrong type")
    if isinstance(value, list):
        return [_expect(each, get_args(kind)[0], name) for each in value]
    if isinstance(value, dict):
        return {key: _expect(each, get_args(kind)[1], name) for key, each in value.items()}
    return value


def _validate(record: Record) -> None:
    if not re.fullmatch(f"[0-9a-f]{{12}} [0-9a-f]{{{SKETCH}}}", f"{record.fingerprint} {record.sketch}"):
        raise ValueError(f"the fingerprint or sketch of line {record.line} is altered")
    if bad := [id for id in record.ids if not ID.fullmatch(id)]:
        raise ValueError(f"{bad[0]!r} is not an id: use letters, digits, '.', '_' and '-'")
    for slot in record.numerals:
        value_of(slot.printed), value_of(slot.was or "0")
        roles = sum(map(bool, (slot.figure, slot.ends, slot.constant, slot.excuse)))
        if roles > 1 or slot.sense not in get_args(Sense) or len(slot.ends) not in (0, 2):
            raise ValueError(f"{slot.printed} on line {record.line} has conflicting or unknown roles")
        if slot.constant and not record.statements:
            raise ValueError(f"{slot.printed} on line {record.line} is a constant of no statement")


def load(path: Path) -> Ledger:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if _expect(data["format"], int, "format") > FORMAT:
            raise Unusable(f"{path}: format {data['format']} is newer than this release reads ({FORMAT})")
        records = _expect(data.get("sentence", []), list[Record], "sentence")
        for record in records:
            _validate(record)
        return Ledger(
            path,
            _expect(data["title"], str, "title"),
            _expect(data["structural"], int, "structural"),
            _expect(data.get("sections", {}), dict[str, str], "sections"),
            set(_expect(data["others"], str, "others").split()),
            records,
            stored=list(records),
        )
    except KeyError as error:
        raise Unusable(f"{path}: damaged ledger: {error} is missing") from None
    except (OSError, ValueError, TypeError) as error:
        raise Unusable(f"{path}: damaged ledger: {error}") from None


def _stated_fields(item: Slot | Record) -> dict[str, Any]:
    """Without those at their defaults."""
    values = {}
    for each in dataclasses.fields(item):
        default = each.default if each.default_factory is dataclasses.MISSING else each.default_factory()
        if (value := getattr(item, each.name)) != default:
            values[each.name] = [_stated_fields(slot) for slot in value] if each.name == "numerals" else value
    return values


def save(ledger: Ledger, target: Path) -> None:
    """Only what differs is rewritten, so comments survive and the diff is small."""
    import tomlkit
    from tomlkit.items import Comment

    def inline(value: dict[str, Any]) -> Any:
        return tomlkit.value("{ " + ", ".join(tomlkit.dumps({k: v}).strip() for k, v in value.items()) + " }")

    def update(table: Any, values: dict[str, Any]) -> None:
        for key in [key for key in table if key not in values]:
            del table[key]
        for key, value in values.items():
            if table.get(key) == value:
                continue
            if key == "numerals":
                value = tomlkit.array().multiline(len(value) > 1)
                value.extend(map(inline, values[key]))
            table[key] = inline(value) if key == "below" else value

    document: Any = tomlkit.parse(ledger.path.read_text(encoding="utf-8-sig") if ledger.path.exists() else "")
    rows = (
        " ".join(sorted(each for each in ledger.others if each[0] == digit)) for digit in "0123456789abcdef"
    )
    others = "".join(f"{row}\n" for row in rows if row)
    for key, value in {"format": FORMAT, "title": ledger.title, "structural": ledger.structural}.items():
        if document.get(key) != value:
            document[key] = value
    document["others"] = tomlkit.value(f'"""\n{others}"""')
    update(document.setdefault("sections", tomlkit.table()), ledger.sections)
    tables = document.setdefault("sentence", tomlkit.aot())
    for index, record in reversed(list(enumerate(ledger.stored))):
        if record in ledger.records:
            update(tables[index], _stated_fields(record))
        else:
            # The comments above a table are parsed as the end of the one before it.
            for _, item in tables[index].value.body:
                if isinstance(item, Comment):
                    (tables[index - 1] if index else document["sections"]).add(item)
            del tables[index]
    for index, record in enumerate(ledger.records):
        if record not in ledger.stored:
            tables.insert(index, tomlkit.table())
            update(tables[index], _stated_fields(record))
    written = re.sub(r"(?m)^([^#\n].*\n)(?=\[\[sentence)", "\\1\n", tomlkit.dumps(document))
    try:
        write_whole(target, written.encode())
    except OSError as error:
        raise Unusable(f"{target}: {error.strerror}") from None
