"""The marks in a text: where each stands, and what it says. It speaks only for its figure or sentence."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from lecture_audit.model.schema import Claim, Mark, Results
from lecture_audit.model.verdicts import AGAINST, AGREEING, Verdict, worst
from lecture_audit.text.sentences import Text

from .outline import Document, anchor, standing, worst_first


@dataclass
class Spot:
    """One mark on the page. A figure's wraps the figure, and a sentence's follows the sentence."""

    id: str
    is_figure: bool
    start: int
    end: int
    line: int
    sentences: range  # those that it speaks of, by their number in the text
    entries: list[str]  # the ledger's ids; for an excused numeral, the reason
    section: str
    standing: str = "not-run"  # a key of `words.STANDINGS`
    claims: list[Claim] = field(default_factory=list)  # its evidence, the worst first
    users: list[Claim] = field(default_factory=list)  # claims about other places, which only rely on this one


def _with_tables(entries: Sequence[str]) -> list[str]:
    """Give some entries, and for each cell among them, "table/row/column", its table too."""
    return list(dict.fromkeys([*entries, *(entry.partition("/")[0] for entry in entries)]))


class Marks:
    def __init__(self, document: Document, text: Text, marks: Sequence[Mark], results: Results) -> None:
        self.document, self.text, self.results = document, text, results
        self.naming: dict[str, list[Claim]] = defaultdict(list)  # by entry: the claims that name it,
        self.judging: dict[str, list[tuple[Claim, Verdict]]] = defaultdict(list)  # what its checks say,
        self.at: dict[str, list[Spot]] = defaultdict(list)  # and where it stands
        for claim in (each for each in document.claims if each.repairs or not each.corrects):
            self._note(claim)
        self.spots = self._place(marks)

        figures: dict[int, list[Spot]] = defaultdict(list)
        for spot in (
            each for each in self.spots if each.is_figure and each.standing not in ("open", "excused")
        ):
            self._judge_figure(spot)
            figures[spot.sentences.start].append(spot)
        for spot in (each for each in self.spots if not each.is_figure):
            self._judge_sentence(spot, [each for number in spot.sentences for each in figures[number]])

    def _note(self, claim: Claim) -> None:
        for entry in claim.repairs if claim.corrects else claim.entries:
            self.naming[entry].append(claim)
        for check in claim.checks:
            if check.figure and not check.control:
                is_qualified = check.verdict == "holds" and claim.condition
                verdict = "qualified" if is_qualified else check.verdict
                self.judging[check.figure].append((claim, verdict))

    def _place(self, marks: Sequence[Mark]) -> list[Spot]:
        together: dict[tuple[int, bool], list[Mark]] = defaultdict(list)
        for mark in marks:
            together[mark.end, mark.role == "statement"].append(mark)
        starts = [sentence.start for sentence in self.text.sentences]
        spots, taken = [], Counter[str]()
        for (end, is_statement), here in sorted(together.items()):
            start, role = min(mark.start for mark in here), here[0].role
            first, last = (max(0, bisect_right(starts, offset) - 1) for offset in (start, end - 1))
            entries = [mark.entry for mark in here if mark.entry]
            name = anchor(f"{self.document.name}-{role if role in ('open', 'excused') else entries[0]}")
            taken[name] += 1
            id = f"at-{name}~{taken[name]}" if taken[name] > 1 else f"at-{name}"
            line = self.text.position(end - 1 if is_statement else start)[0]
            section = self.text.sentences[first].section
            spot = Spot(id, not is_statement, start, end, line, range(first, last + 1), entries, section)
            if role in ("open", "excused"):
                spot.standing = role
            spots.append(spot)
            for entry in _with_tables(entries):
                self.at[entry].append(spot)
        return spots

    def _stands_in(self, entry: str | None, spot: Spot) -> bool:
        """Say whether an entry stands in the spot's sentence, or wherever else its figure is printed."""
        homes = {number for own in spot.entries for each in self.at[own] for number in each.sentences}
        return any(homes.intersection(each.sentences) for each in self.at.get(entry or "", []))

    def _naming(self, spot: Spot) -> list[Claim]:
        claims = (claim for entry in _with_tables(spot.entries) for claim in self.naming[entry])
        return list({claim.id: claim for claim in claims}.values())

    def _fails_elsewhere(self, claim: Claim, spot: Spot) -> bool:
        """Say whether all that is wrong with a claim is another figure, or one in another sentence."""
        failing = [check.figure for check in claim.checks if check.verdict in AGAINST]
        if spot.is_figure:
            return bool(failing) and all(id and id not in spot.entries for id in failing)
        return bool(failing) and all(id and not self._stands_in(id, spot) for id in failing)

    def _judge_figure(self, spot: Spot) -> None:
        """Judge a figure by its own checks, or else by the claims about its sentence that use it."""
        named = self._naming(spot)
        said = [each for entry in spot.entries for each in self.judging[entry]]
        about = [claim for claim in named if self._stands_in(claim.entries[0], spot)]
        if said:  # A claim that has given no evidence yet may be another judge of it.
            said += [(claim, claim.verdict) for claim in about if claim.verdict in ("error", "not-run")]
        else:
            about = [claim for claim in about if claim.entries[0] in spot.entries] or about
            said = [(claim, claim.verdict) for claim in about if not self._fails_elsewhere(claim, spot)]
        self._settle(spot, said, named)

    def _judge_sentence(self, spot: Spot, figures: list[Spot]) -> None:
        """Give a sentence its standing. It takes no blame for a claim that merely leans on it."""
        named = self._naming(spot)
        said = [
            (claim, claim.verdict)
            for claim in named
            if claim.verdict in ("holds", "unverifiable", "not-run", "error")
            or (self._stands_in(claim.entries[0], spot) and not self._fails_elsewhere(claim, spot))
        ]
        said += [  # A sentence with a false figure in it does not hold.
            (figure.claims[0], verdict)
            for figure in figures
            for verdict in AGAINST
            if figure.standing == verdict
        ]
        self._settle(spot, said, named)

    def _settle(self, spot: Spot, said: Sequence[tuple[Claim, Verdict]], named: list[Claim]) -> None:
        spot.claims = worst_first({claim.id: claim for claim, _ in said}.values())
        spot.users = [claim for claim in named if claim not in spot.claims]
        if said:
            verdict = worst(verdict for _, verdict in said)
            deciding = (claim for claim, its in said if its == verdict)
            first = min(deciding, key=lambda claim: standing(claim, verdict) != verdict)
            if verdict in AGREEING:  # Other claims on a repaired sentence do not vouch for the repair.
                first = next((claim for claim in spot.claims if {*claim.repairs} & {*spot.entries}), first)
            spot.standing = standing(first, verdict)
            spot.claims.sort(key=lambda claim: claim is not first)
        else:
            runs = self.runs_set_by(spot).keys()
            spot.standing = "relied-on" if runs or named else "not-run"
            spot.users = named or [each for each in self.results.claims if runs & {*each.runs}]

    def runs_set_by(self, spot: Spot) -> dict[str, str]:
        """Give the runs that take a setting from this place, each with that setting's name."""
        references = {f"{self.document.name}:{entry}" for entry in spot.entries}
        return {
            name: setting.name
            for name, run in self.results.runs.items()
            for setting in run.settings
            if setting.figure in references
        }

    def home(self, claim: Claim) -> Spot | None:
        """Give a claim's place: the figure that decided it, or else where its main entry first stands."""
        deciding = [check.figure or "" for check in claim.checks if check.verdict == claim.verdict]
        spots = [spot for entry in (*deciding, *claim.entries) for spot in self.at.get(entry, [])]
        return next((spot for spot in spots if claim in spot.claims), spots[0] if spots else None)

    def words(self, spot: Spot) -> str:
        """Give the source of the spot's sentences."""
        sentences = self.text.sentences[spot.sentences.start : spot.sentences.stop]
        return " ".join(self.text.visible[each.start : each.end] for each in sentences)
