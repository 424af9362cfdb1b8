"""What a ledger holds: the wording of each sentence of a text, in the text's order, without its words.

All of it is immutable. docs/ledgers.md describes the file, and `storage.py` reads and writes it.
"""

import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from lecture_audit.ledger.repairs import Repair
from lecture_audit.text.senses import Meaning, Sense, Statistic
from lecture_audit.text.sentences import Numeral, Sentence, Text
from lecture_audit.text.values import Value, value_of

FORMAT = 3
SUFFIX = ".ledger.toml"
ID = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


def table_entry(table: str) -> str:
    """The id under which a marked table, or one of its cells, stands among a ledger's entries."""
    return f"table.{table}"


class Slot(Struct, frozen=True, eq=False, forbid_unknown_fields=True, omit_defaults=True):
    """One numeral of a sentence. It is open until it has a role, and it has at most one."""

    printed: str
    figure: str = ""  # role: claims receive it under this id
    ends: tuple[str, ...] = ()  # role: a range, or a ± b, whose two parts are figures with these ids
    constant: bool = False  # role: part of a formula that one of the sentence's statements covers
    excuse: str = ""  # role: why nothing checks it
    notation: bool = False  # It is an index or an exponent, which needs no role.
    sense: Sense = "equal"
    strict: bool = False
    statistic: Statistic | None = None
    seeds: int | None = None
    counts_seeds: bool = False
    means: str = ""  # the value that the author gave it, because its spelling is unclear
    below: int = 0  # lines under the sentence's first
    was: str = ""  # as first audited, such as "at most 0.1", once the author has changed it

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
        except ValueError:  # Only an unclear numeral, which is no figure, can be spelled so.
            return Value(0, 0, 0)

    @property
    def meaning(self) -> Meaning:
        return Meaning(self.sense, self.strict, "", self.statistic, self.seeds, self.counts_seeds)

    def with_meaning(self, meaning: Meaning) -> "Slot":
        names = ("sense", "strict", "statistic", "seeds", "counts_seeds")
        return replace(self, **{name: getattr(meaning, name) for name in names})

    def without_role(self) -> "Slot":
        """The same numeral, open again. It keeps `was`, so that binding it anew never relaxes a test."""
        return replace(self, figure="", ends=(), constant=False, excuse="", means="")

    def agrees_with(self, numeral: Numeral) -> bool:
        """Whether the text prints the ledger's value, to the same precision, in any clear spelling."""
        is_clear = not (self.means or numeral.meaning.unclear)
        return numeral.printed == self.printed or (is_clear and numeral.value.same_as(self.value))

    def changed_to(self, new: "Slot") -> "Slot":
        """The slot of a newly printed numeral, with this one's role.

        The value that was first audited is kept as `was`, so that accepting a figure never relaxes its test.
        """
        was, means_the_same = self.was, new.meaning.same_as(self.meaning)
        if (self.ids or was) and not (means_the_same and new.value.same_as(self.value)):
            first = self.was or self.meaning.said_of(self.means or self.printed)
            was = "" if first == new.meaning.said_of(new.means or new.printed) else first
        role = {name: getattr(self, name) for name in ("figure", "ends", "constant", "excuse")}
        return replace(new, was=was, **role)


class Wording(Struct, frozen=True, eq=False, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One wording of one sentence, and what rests on it."""

    line: int = 0
    section: str = ""
    fingerprint: str
    sketch: str = ""  # only of a sentence that is to be found again when it is reworded
    heading: bool = False
    unaudited: bool = False  # It opens a part of the text that is not yet under audit.
    structural: int = 0  # how many of its numerals are labels, years or parts of names
    refers: tuple[str, ...] = ()  # the text's own sections that it points to
    statements: tuple[str, ...] = ()
    below: dict[str, int] = {}  # for a statement that starts on a later line
    split_from: tuple[str, ...] = ()  # the figures of the sentence that it was part of, if it kept no entry
    no_claim: str = ""  # why it asserts nothing that could be checked
    cell: str = ""  # "table/row/column", in a marked table
    ours: bool = False  # The cell is as `lecture-audit tables` wrote it.
    numerals: tuple[Slot, ...] = ()
    added: bool = False  # It got an entry, or a figure of other precision, which `--changed` has to judge.
    to_confirm: tuple[str, ...] = ()  # the entries for which nobody has confirmed this wording
    removed: bool = False  # The text no longer has this wording. If it returns, so do its entries.
    passed_over: str = ""  # a hash of the code or markup before it, which is not read
    origin: int = 0  # its place in the file as loaded, from 1, by which its comments follow it

    @classmethod
    def of(cls, sentence: Sentence, text: Text, cell: str = "") -> "Wording":
        """The wording of a sentence, with every numeral open."""
        line = text.position(sentence.start)[0]
        slots = tuple(
            Slot(
                each.printed, notation=each.notation, below=text.position(each.start)[0] - line
            ).with_meaning(each.meaning)
            for each in sentence.numerals
        )
        bare = cls(fingerprint=sentence.fingerprint, passed_over=sentence.passed_over, cell=cell)
        return replace(bare.placed_at(sentence, text), numerals=slots)

    @property
    def table(self) -> str:
        return self.cell.partition("/")[0]

    @property
    def ids(self) -> tuple[str, ...]:
        """The entries that stand in it: its statements, its figures and its table."""
        figures = [id for slot in self.numerals for id in slot.ids]
        table = [table_entry(self.table)] if self.cell else []
        return tuple(dict.fromkeys([*self.statements, *figures, *self.split_from, *table]))

    @property
    def has_roles(self) -> bool:
        return bool(self.statements or self.split_from) or not all(slot.is_open for slot in self.numerals)

    @property
    def has_named_section(self) -> bool:
        """Whether its section has a name of ours, as in a text whose sections have no numbers."""
        return self.section[:1].isalpha()

    def placed_at(self, sentence: Sentence, text: Text) -> "Wording":
        """This wording, with what needs no review taken from the text: its place, labels and references."""
        return replace(
            self,
            line=text.position(sentence.start)[0],
            section=self.section if self.has_named_section else sentence.section or self.section,
            heading=bool(sentence.heading),
            structural=sentence.structural,
            refers=sentence.refers,
        )


class Ledger(Struct, frozen=True, eq=False):
    path: Path
    title: str
    text: str = ""  # where the text lies, from the suite's folder, if that is inside the project
    sections: dict[str, str] = {}  # our English titles
    wordings: tuple[Wording, ...] = ()
    format: int = FORMAT  # of the file that it was loaded from
    source: str = ""  # that file's content, whose comments and layout are kept
    repairs: tuple[Repair, ...] = ()  # from the file beside it

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX)
