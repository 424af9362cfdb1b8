"""Where a sentence's references to other sections of its text lead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lecture_audit.ledger.comparison import Comparison


def _within(section: str, label: str) -> bool:
    """Whether a section lies within another. §3.1 lies within §3, and §3.10 not within §3.1."""
    return f"{section}.".startswith(f"{label}.")


@dataclass(frozen=True)
class Pointing:
    labels: Sequence[str]  # the sections that the sentence points to, in its order
    subjects: Sequence[str]  # the entry that each of them should hold
    found_in: Mapping[str, str]  # the section in which each subject first stands, unless it is removed
    sections: Sequence[str]  # all the text's sections, in reading order

    @classmethod
    def of(cls, comparison: Comparison, sentence: str, subjects: Sequence[str]) -> "Pointing":
        places = {subject: comparison.where(subject)[0] for subject in subjects}
        wordings = [row.wording for row in comparison.rows]
        return cls(
            labels=[label for each in wordings if sentence in each.ids for label in each.refers],
            found_in={subject: place.section for subject, place in places.items() if not place.gone},
            subjects=subjects,
            sections=list(dict.fromkeys(each.section for each in wordings)),
        )

    @property
    def live(self) -> list[tuple[str, str]]:
        """Each label with its subject, where the text still has both."""
        return [
            (label, subject)
            for label, subject in zip(self.labels, self.subjects, strict=False)
            if subject in self.found_in and any(_within(section, label) for section in self.sections)
        ]

    def holds(self, label: str, subject: str) -> bool:
        return _within(self.found_in[subject], label)

    @property
    def all_lead_there(self) -> bool:
        return all(self.holds(label, subject) for label, subject in self.live)
