"""The results, arranged as the page reads them: by finding, by section, and by place in the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from lecture_audit.record import tally
from lecture_audit.record.schema import Claim, Mark, Page, Results, Setting
from lecture_audit.verdicts import AGAINST, WORST_FIRST, Verdict


def anchor(claim_id: str) -> str:
    return re.sub(r"[^\w.-]+", "-", re.sub(r"claims/|test_|\.py", "", claim_id)).strip("-")


def worst(claims: Iterable[Claim]) -> Verdict:
    return min((claim["verdict"] for claim in claims), key=WORST_FIRST.index, default="not-run")


def counts(claims: Iterable[Claim]) -> dict[Verdict, int]:
    found = Counter(claim["verdict"] for claim in claims)
    return {verdict: found[verdict] for verdict in WORST_FIRST if found[verdict]}


@dataclass
class Section:
    label: str
    title: str
    claims: list[Claim] = field(default_factory=list)
    exhibits: list[Any] = field(default_factory=list)


class Outline:
    def __init__(self, results: Results, page: Page) -> None:
        self.results = results
        documents = list(results["documents"])
        self.claims = sorted(
            results["claims"], key=lambda each: (_rank(documents, each["document"]), each["lines"][:1])
        )
        self.by_id = {claim["id"]: claim for claim in self.claims}
        self.theirs = [claim for claim in self.claims if not claim["corrects"]]
        self.by_standing = {
            standing: [claim for claim in self.claims if tally.standing(claim) == standing]
            for standing in tally.TITLES
        }
        together: dict[tuple[int, str], list[Any]] = defaultdict(list)  # one test's table and picture
        for exhibit in (*results["tables"], *page["pictures"]):
            together[exhibit["line"], exhibit["title"]].append(exhibit)
        self.exhibits = [together[key] for key in sorted(together, key=lambda key: key[0])]

    @property
    def findings(self) -> list[list[Claim]]:
        """Each as the claims that show it: what fails the audit, then by weight, then the qualified."""
        failed = [[each] for each in self.claims if each["failed"]]
        passing = [each for each in self.claims if not each["failed"]]
        unrecorded = [[each] for each in passing if each["verdict"] in AGAINST and not each["finding"]]
        qualified = [[each] for each in passing if each["verdict"] == "qualified"]
        return [*failed, *tally.findings(passing), *unrecorded, *qualified]

    def on_record(self, weight: str) -> list[list[Claim]]:
        """The findings of that weight, whether or not these seeds show them."""
        return [group for group in tally.on_record(self.claims) if tally.weight(group) == weight]

    @property
    def weights(self) -> dict[str, int]:
        """How many findings of each weight this audit bears out."""
        return Counter(map(tally.weight, tally.findings(self.claims)))

    def sections(self, document: str) -> list[Section]:
        titles = self.results["documents"].get(document, {"sections": {}})["sections"]
        found = {label: Section(label, title) for label, title in titles.items()}
        for claim in (each for each in self.claims if each["document"] == document):
            found.setdefault(claim["section"], Section(claim["section"], "")).claims.append(claim)
        for items in (each for each in self.exhibits if each[0]["document"] == document):
            found.setdefault(items[0]["section"], Section(items[0]["section"], "")).exhibits.append(items)
        return [section for section in found.values() if section.claims or section.exhibits]

    @property
    def documents(self) -> list[str]:
        return list(
            dict.fromkeys([*self.results["documents"], *(claim["document"] for claim in self.claims)])
        )

    @property
    def studies(self) -> dict[str, list[str]]:
        """The names of the trained runs, by what stands before their "/"."""
        found = defaultdict(list)
        for name in (name for name, run in self.results["runs"].items() if run["seeds"]):
            found[name.partition("/")[0]].append(name)
        return found

    def settings(self, runs: Sequence[str]) -> list[tuple[Setting, list[Any]]]:
        """Each setting of these runs once, with the values that it takes among them."""
        merged: dict[tuple[str, str, str], list[Setting]] = defaultdict(list)
        for each in (one for name in runs for one in self.results["runs"][name]["settings"]):
            merged[each["mark"], each["name"], each["why"]].append(each)
        keys = sorted(merged, key=lambda key: ["stated", "inferred", "assumed"].index(key[0]))
        return [
            (merged[key][0], list(dict.fromkeys(str(each["value"]) for each in merged[key]))) for key in keys
        ]

    def behind(self, document: str, marks: Sequence[Mark]) -> tuple[str, list[Claim]]:
        """The claims that a place in the text rests on, and the verdict that it is marked with."""
        if marks[0]["role"] in ("open", "excused"):
            return "error" if marks[0]["role"] == "open" else "unverifiable", []
        ids = {mark["entry"] for mark in marks}
        claims = [each for each in self.theirs if each["document"] == document and ids & {*each["entries"]}]
        if claims:
            judging = [
                each
                for each in claims
                if ids & {check["figure"] for check in each["checks"]} or not each["checks"]
            ]
            claims.sort(key=lambda each: WORST_FIRST.index(each["verdict"]))
            # The mark is that of the text's own claims. Without one, nothing here has been confirmed.
            counted = [each for each in judging or claims if tally.standing(each) == "claim"]
            verdict = worst(counted or judging or claims)
            return "consistent" if verdict == "holds" and not counted else verdict, claims
        references = {f"{document}:{id}" for id in ids}
        runs = {
            name
            for name, run in self.results["runs"].items()
            if references & {s["figure"] for s in run["settings"]}
        }
        claims = [each for each in self.theirs if runs & {*each["runs"]}]
        return "setting" if claims else "not-run", claims


def _rank(order: list[str], item: str) -> int:
    return order.index(item) if item in order else len(order)
