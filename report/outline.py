"""The results, arranged as the page reads them: by document, by section, and by finding."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lecture_audit.model import tally
from lecture_audit.model.schema import Claim, Page, Results, Setting
from lecture_audit.model.verdicts import AGREEING, OUR_EXPERIMENT, WORST_FIRST, Verdict, Weight

from .words import DOUBTS


def anchor(claim_id: str) -> str:
    return re.sub(r"[^\w.-]+", "-", re.sub(r"claims/|test_|\.py", "", claim_id)).strip("-")


def standing(claim: Claim, verdict: Verdict | None = None) -> str:
    """Give the key of `words.STANDINGS` for a claim, or for the verdict of one of its checks.

    That is the verdict itself, except that agreement which is no test of the text's words is no pass.
    """
    verdict = verdict or claim.verdict
    if verdict in AGREEING and claim.repairs:
        return "repaired"
    return "consistent" if verdict == "holds" and tally.group_of(claim) == "confirms-nothing" else verdict


def worst_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: WORST_FIRST.index(claim.verdict))


def by_statement(claims: Iterable[Claim]) -> list[list[Claim]]:
    """Give claims in their order, with the cases of one statement together."""
    found = defaultdict(list)
    for claim in claims:
        found[claim.statement].append(claim)
    return list(found.values())


def doubt(claim: Claim) -> str:
    """Give the key of `words.DOUBTS` under which the first screen lists a claim, or "" if there is none."""
    is_our_own_fault = claim.verdict == "refuted" and claim.confirms_nothing == OUR_EXPERIMENT
    if claim.corrects or is_our_own_fault:
        return ""
    return next((key for key, each in DOUBTS.items() if standing(claim) in each.verdicts), "")


def weight(mistake: list[Claim]) -> Weight:
    """Give the weight of the mistake that these claims show. Until it is on record, it is an error."""
    return tally.weight(mistake) if mistake[0].finding else "error"


@dataclass(frozen=True)
class Headline:
    """One of the results that a reader most wants to know about, with every claim that tests it."""

    id: str
    title: str
    claims: list[Claim]  # the calculations, and then the trained ones

    @property
    def main(self) -> Claim:
        """The claim that stands for it: one that judges a printed figure, if any does."""
        return min(self.claims, key=lambda claim: not any(check.printed for check in claim.checks))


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
    has_text: bool

    def in_group(self, group: tally.Group) -> list[Claim]:
        return [claim for claim in self.claims if tally.group_of(claim) == group]

    def in_doubt(self, key: str = "") -> list[Claim]:
        """Give the claims that are listed under a key of `words.DOUBTS`, or else under any."""
        return [claim for claim in self.claims if doubt(claim) and key in ("", doubt(claim))]

    def mistakes(self, of_weight: Weight) -> list[list[Claim]]:
        """Give the errors or the slips, each as the claims that show it."""
        wrong = self.in_doubt("wrong")
        found = [*tally.on_record(wrong), *by_statement(claim for claim in wrong if not claim.finding)]
        return [mistake for mistake in found if weight(mistake) == of_weight]

    def on_record(self, weight: str) -> list[list[Claim]]:
        """Give the findings of that weight, whether or not this audit's runs show them."""
        return [group for group in tally.on_record(self.claims) if tally.weight(group) == weight]

    @cached_property
    def headlines(self) -> list[Headline]:
        found = defaultdict(list)
        for claim in (each for each in self.claims if each.headline):
            found[claim.headline].append(claim)
        return [
            Headline(
                f"headline-{anchor(self.name)}-{number}",
                title,
                sorted(claims, key=lambda claim: claim.kind == "trained"),
            )
            for number, (title, claims) in enumerate(found.items(), 1)
        ]

    @property
    def sections(self) -> list[Section]:
        found = {label: Section(label, title) for label, title in self.section_titles.items()}
        for claim in self.claims:
            found.setdefault(claim.section, Section(claim.section, "")).claims.append(claim)
        for exhibit in self.exhibits:
            found.setdefault(exhibit.section, Section(exhibit.section, "")).exhibits.append(exhibit)
        used = (section for section in found.values() if section.claims or section.exhibits)
        return sorted(used, key=lambda section: section.first_line)


def _document(name: str, results: Results, page: Page) -> Document:
    claims = sorted((each for each in results.claims if each.document == name), key=lambda c: c.lines[:1])
    together: dict[tuple[int, str, str], list[Any]] = defaultdict(list)
    in_the_text = {claim.table for claim in claims if claim.table and name in page.texts}
    causes = {claim.id for claim in claims if claim.explains}  # Their pictures stand in the evidence.
    for item in (
        *(table for table in results.tables if table.id not in in_the_text),
        *(picture for picture in page.pictures if picture.claim not in causes),
    ):
        if item.document == name:
            together[item.line, item.section, item.title].append(item)
    exhibits = [
        Exhibit(f"exhibit-{anchor(name)}-{number}", title, section, line, together[line, section, title])
        for number, (line, section, title) in enumerate(sorted(together, key=lambda key: key[0]), 1)
    ]
    stored = results.documents.get(name)
    title, sections = (stored.title, stored.sections) if stored else (name, {})
    return Document(name, title, sections, claims, exhibits, name in page.texts)


class Outline:
    def __init__(self, results: Results, page: Page) -> None:
        self.results = results
        names = dict.fromkeys([*results.documents, *(claim.document for claim in results.claims)])
        given = [name for name, document in results.documents.items() if document.text]
        # Whoever gives a text wants to know about that one, so the page folds the others away.
        self.foremost = [_document(name, results, page) for name in given or names]
        self.folded = [_document(name, results, page) for name in names if given and name not in given]
        self.documents = self.foremost + self.folded
        self.claims = [claim for document in self.documents for claim in document.claims]
        self.by_id = {claim.id: claim for claim in self.claims}
        self.headline_of = {
            claim.id: headline
            for document in self.documents
            for headline in document.headlines
            for claim in headline.claims
        }
        self.pictures = page.pictures
        self.anchors: dict[str, str] = {}  # Cases such as [+1] and [*1] would otherwise share one.
        taken: Counter[str] = Counter()
        for id in self.by_id:
            taken[name := anchor(id)] += 1
            self.anchors[id] = f"{name}~{taken[name]}" if taken[name] > 1 else name

    def causes(self, claim: Claim) -> list[Claim]:
        """Give the illustrations that say what decides a claim. One that does not hold explains nothing."""
        return [each for each in self.claims if claim.id in each.explains and each.verdict == "holds"]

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
        order = ["given", "stated", "inferred", "assumed"]
        return sorted(merged.values(), key=lambda pair: order.index(pair[0].mark))
