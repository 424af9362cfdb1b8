"""The results, arranged as the page reads them: by document, by section, and by finding."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from lecture_audit.model import tally
from lecture_audit.model.schema import Claim, Page, Results, Setting
from lecture_audit.model.verdicts import AGAINST, WORST_FIRST, Weight, weight_of


def anchor(claim_id: str) -> str:
    return re.sub(r"[^\w.-]+", "-", re.sub(r"claims/|test_|\.py", "", claim_id)).strip("-")


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong: a finding with the claims that show it, or a claim that fails the audit."""

    claims: list[Claim]

    @property
    def first(self) -> Claim:
        return self.claims[0]

    @property
    def fails(self) -> bool:
        return any(claim.failed for claim in self.claims)

    @property
    def weight(self) -> Weight | None:
        """Its weight, or None where the fault is in our own test and says nothing against the text."""
        if self.first.verdict not in AGAINST or tally.group_of(self.first) != "claim":
            return None
        return self.first.finding.weight if self.first.finding else weight_of(self.first.verdict)


@dataclass(frozen=True)
class Exhibit:
    """The tables and pictures of one test."""

    id: str
    title: str
    section: str
    line: int
    items: list[Any]


@dataclass
class Section:
    label: str
    title: str
    claims: list[Claim] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)

    @property
    def first_line(self) -> int:
        lines = [line for claim in self.claims for line in claim.lines[:1]]
        return min([*lines, *(exhibit.line for exhibit in self.exhibits)], default=0)


@dataclass(frozen=True)
class Document:
    name: str
    title: str
    section_titles: dict[str, str]
    claims: list[Claim]  # in reading order
    exhibits: list[Exhibit]

    def in_group(self, group: tally.Group) -> list[Claim]:
        return [claim for claim in self.claims if tally.group_of(claim) == group]

    @cached_property
    def faults(self) -> list[Fault]:
        """All that is wrong: first what fails the audit, and then the rest by weight."""
        groups = tally.findings(self.claims)
        groups += [
            [claim]
            for claim in self.claims
            if (claim.failed or Fault([claim]).weight) and not (claim.finding and claim.verdict in AGAINST)
        ]
        order = [None, *get_args(Weight)]
        return sorted(map(Fault, groups), key=lambda fault: (not fault.fails, order.index(fault.weight)))

    def of_weight(self, weight: str) -> list[Fault]:
        return [fault for fault in self.faults if fault.weight == weight]

    def on_record(self, weight: str) -> list[list[Claim]]:
        """Give the findings of that weight, whether or not this audit's runs show them."""
        return [group for group in tally.on_record(self.claims) if tally.weight(group) == weight]

    @property
    def headlines(self) -> dict[str, list[Claim]]:
        """The claims that a reader most wants to know about, under their short titles, the worst first."""
        found = defaultdict(list)
        for claim in sorted(
            self.claims, key=lambda each: (each.lines[:1], not any(check.printed for check in each.checks))
        ):
            if claim.headline:
                found[claim.headline].append(claim)
        return {title: worst_first(claims) for title, claims in found.items()}

    @property
    def sections(self) -> list[Section]:
        found = {label: Section(label, title) for label, title in self.section_titles.items()}
        for claim in self.claims:
            found.setdefault(claim.section, Section(claim.section, "")).claims.append(claim)
        for exhibit in self.exhibits:
            found.setdefault(exhibit.section, Section(exhibit.section, "")).exhibits.append(exhibit)
        used = (section for section in found.values() if section.claims or section.exhibits)
        return sorted(used, key=lambda section: section.first_line)


def worst_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: WORST_FIRST.index(claim.verdict))


def _document(name: str, results: Results, page: Page) -> Document:
    claims = sorted((each for each in results.claims if each.document == name), key=lambda c: c.lines[:1])
    together: dict[tuple[int, str, str], list[Any]] = defaultdict(list)
    in_the_text = {claim.table for claim in claims if claim.table and name in page.texts}
    for item in (
        *(table for table in results.tables if table.id not in in_the_text),
        *page.pictures,
    ):
        if item.document == name:
            together[item.line, item.section, item.title].append(item)
    exhibits = [
        Exhibit(f"exhibit-{anchor(name)}-{number}", title, section, line, together[line, section, title])
        for number, (line, section, title) in enumerate(sorted(together, key=lambda key: key[0]), 1)
    ]
    stored = results.documents.get(name)
    return Document(
        name, stored.title if stored else name, stored.sections if stored else {}, claims, exhibits
    )


class Outline:
    def __init__(self, results: Results, page: Page) -> None:
        self.results = results
        names = dict.fromkeys([*results.documents, *(claim.document for claim in results.claims)])
        self.documents = [_document(name, results, page) for name in names]
        self.claims = [claim for document in self.documents for claim in document.claims]
        self.by_id = {claim.id: claim for claim in self.claims}
        self.fault_of = {
            claim.id: fault for each in self.documents for fault in each.faults for claim in fault.claims
        }
        self.anchors: dict[str, str] = {}  # Cases such as [+1] and [*1] would otherwise share one.
        taken: Counter[str] = Counter()
        for id in self.by_id:
            taken[name := anchor(id)] += 1
            self.anchors[id] = f"{name}~{taken[name]}" if taken[name] > 1 else name

    def figures(self, claim: Claim) -> list[str]:
        """Give the figures that a claim judges, as printed. Until it has run, give all that it names."""
        stored = self.results.documents.get(claim.document)
        printed = stored.figures if stored else {}
        judged = [check.figure for check in claim.checks if check.figure]
        return list(
            dict.fromkeys(printed[id] for id in (judged if claim.checks else claim.entries) if id in printed)
        )

    @property
    def studies(self) -> dict[str, list[str]]:
        """The names of the trained runs, by what stands before their "/"."""
        found = defaultdict(list)
        for name in (name for name, run in self.results.runs.items() if run.seeds):
            found[name.partition("/")[0]].append(name)
        return found

    def settings(self, runs: Sequence[str]) -> list[tuple[Setting, dict[str, list[str]]]]:
        """Give each setting of these runs once, with the values that it takes and the runs that have each."""
        merged: dict[tuple[str, str, str], tuple[Setting, dict[str, list[str]]]] = {}
        for name in runs:
            for each in self.results.runs[name].settings:
                _, values = merged.setdefault((each.mark, each.name, each.why), (each, {}))
                values.setdefault(str(each.value), []).append(name)
        order = ["stated", "inferred", "assumed"]
        return sorted(merged.values(), key=lambda pair: order.index(pair[0].mark))
