"""What a ledger holds: a record of each sentence of a text, in the text's order, without its words.

All of it is immutable. docs/ledgers.md describes the file, and `storage.py` reads and writes it.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lecture_audit.ledger.repairs import Repair
from lecture_audit.text.senses import Meaning, Sense, Statistic
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Value, value_of

FORMAT = 2
SUFFIX = ".ledger.toml"
ID = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


class Slot(Struct, frozen=True, eq=False, forbid_unknown_fields=True, omit_defaults=True):
    """One numeral of a sentence. It is open until it has a role, and it has at most one."""

    printed: str
    figure: str = ""  # role: claims receive it under this id
    ends: tuple[str, ...] = ()  # role: a range, or a ± b, whose two parts are figures with these ids
    constant: bool = False  # role: part of a formula that one of the sentence's statements covers
    excuse: str = ""  # role: why nothing checks it
    sense: Sense = "equal"
    strict: bool = False
    statistic: Statistic | None = None
    seeds: int | None = None
    counts_seeds: bool = False
    means: str = ""  # the value that the author gave it, because its spelling is unclear
    below: int = 0  # lines under the sentence's first
    was: str = ""  # as first audited, once the author has changed it
    origin: int = 0  # its line in the file as loaded, by which its comments follow it

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(id for id in (self.figure, *self.ends) if id)

    @property
    def is_open(self) -> bool:
        return not (self.ids or self.constant or self.excuse)

    @property
    def value(self) -> Value:
        try:
            return value_of(self.means or self.printed)
        except ValueError:  # only an unclear numeral, which is no figure, can be spelled so
            return Value(0, 0, 0)

    @property
    def meaning(self) -> Meaning:
        return Meaning(self.sense, self.strict, "", self.statistic, self.seeds, self.counts_seeds)

    def meaning_as(self, meaning: Meaning) -> "Slot":
        names = ("sense", "strict", "statistic", "seeds", "counts_seeds")
        return replace(self, **{name: getattr(meaning, name) for name in names})

    def agrees_with(self, numeral: Numeral) -> bool:
        """The text prints the value on record, to the same precision."""
        return numeral.printed == self.printed or (not self.means and numeral.value.same_as(self.value))


class Record(Struct, frozen=True, eq=False, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One wording of one sentence."""

    line: int = 0
    section: str = ""
    fingerprint: str
    sketch: str = ""  # only of a sentence that is to be found again when reworded
    heading: bool = False
    unaudited: bool = False  # it opens a part of the text that is not yet under audit
    structural: int = 0  # how many of its numerals are labels, years or parts of names
    refers: tuple[str, ...] = ()  # the text's own sections that it points to
    statements: tuple[str, ...] = ()
    below: dict[str, int] = {}  # for a statement that starts on a later line
    no_claim: str = ""  # why it asserts nothing that could be checked
    cell: str = ""  # "table/row/column", in a table that the audit rebuilds
    numerals: tuple[Slot, ...] = ()
    reworded: bool = False  # this is not the wording first audited, or the cell as we wrote it
    unconfirmed: tuple[str, ...] = ()  # entries that nobody has accepted by name in this wording
    repaired: tuple[str, ...] = ()  # statements whose finding this wording mends
    removed: bool = False  # the text no longer has this wording; if it returns, so does the record
    origin: int = 0  # as of a slot

    @classmethod
    def of(cls, sentence: Sentence, text: Text) -> "Record":
        """With every numeral open."""
        line = text.position(sentence.start)[0]
        slots = tuple(
            Slot(n.printed, below=text.position(n.start)[0] - line).meaning_as(n.meaning)
            for n in sentence.numerals
        )
        return cls(
            line=line,
            section=sentence.section,
            fingerprint=sentence.fingerprint,
            heading=bool(sentence.heading),
            structural=sentence.structural,
            refers=sentence.refers,
            numerals=slots,
        )

    @property
    def ids(self) -> tuple[str, ...]:
        return (*self.statements, *(id for slot in self.numerals for id in slot.ids))

    @property
    def has_roles(self) -> bool:
        return bool(self.statements) or not all(slot.is_open for slot in self.numerals)

    def section_of(self, sentence: Sentence | None) -> str:
        """Numbers follow the text. A name is ours, for a text whose sections have none, and stays."""
        return (
            sentence.section if sentence and sentence.section and not _is_name(self.section) else self.section
        )

    def placed_at(self, sentence: Sentence, text: Text) -> "Record":
        """With what needs no review taken from the text: its place, its labels and its references."""
        return replace(
            self,
            line=text.position(sentence.start)[0],
            section=self.section_of(sentence),
            heading=bool(sentence.heading),
            structural=sentence.structural,
            refers=sentence.refers,
        )


class Comment(Struct, frozen=True):
    text: str
    origin: int  # of the record or slot that it belongs to; 0 before the first record, -1 after the last
    key: str  # the key on its line, or on the next line if it stands alone
    alone: bool


class Ledger(Struct, frozen=True, eq=False):
    path: Path
    title: str
    sections: dict[str, str] = {}  # our English titles
    records: tuple[Record, ...] = ()
    format: int = FORMAT
    comments: tuple[Comment, ...] = ()
    repairs: tuple[Repair, ...] = ()  # from the file beside it

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX)


def _is_name(section: str) -> bool:
    return section[:1].isalpha()


def in_sections(records: Iterable[Record]) -> tuple[Record, ...]:
    """A section that we have named goes on until we name another."""
    result, name = [], ""
    for record in records:
        if _is_name(record.section) and not record.removed:
            name = record.section
        result.append(replace(record, section=name) if name and not record.removed else record)
    return tuple(result)
