"""The types that an audit stores: `Results` in `results.json`, and `Page` in `page.json` beside it.

A new field is declared here, with a default, and older files then still open. Any other change needs a new
`FORMAT`, and a step in `migration.py`.
"""

from math import isfinite
from typing import Any, Final, Literal

from msgspec import Struct, field

from lecture_audit.model.verdicts import Kind, Verdict, Weight
from lecture_audit.tolerances import Quantity

FORMAT: Final = 2

# How a measured value should stand to its target. "true" is for a question whose answer is yes or no.
Relation = Literal["=", "<", "<=", ">", ">=", "true"]
Fault = Literal["", "diverged", "frozen"]
Statistic = Literal["median", "mean"]
DifferenceState = Literal["changed", "reworded", "lost", "ambiguous", "new", "inconsistent", "unused"]
NoteState = Literal["unclaimed", "dangling"]


class CountedRun(Struct, omit_defaults=True):
    """One run that a trained check counted."""

    value: float
    passes: bool
    seed: int | None = None  # None for a run from the survey's record
    target: float | None = None  # what it was compared with, where that differs from run to run
    fault: Fault = ""  # what became of its training, in any of the claim's arms


class Check(Struct):
    """One comparison that a claim made. Repeats of it are folded into the closest call."""

    what: str
    verdict: Verdict
    measured: float  # over runs, their `summary`, or else their median
    relation: Relation
    target: tuple[float, float] | None  # the two ends of what is expected; None if each run has its own
    tolerance: Quantity
    limits: tuple[float, float] | None  # the target with its tolerance: the least and the most that pass
    figure: str | None = None  # the ledger's id, if a printed figure was judged
    printed: str | None = None  # may be TeX, as in "10^{-13}"
    percent: bool = False  # Its values are shares, to be shown as percentages.
    cases: int = 1  # how many comparisons were folded in
    of_an_end: bool = False  # It only asks whether our values reach one end of a printed range.
    control: str = ""  # what was put to this test in order to fail it; `showing` of its `cases` passed
    runs: list[CountedRun] | None = None  # None unless it is trained
    showing: int = 0  # how many of the runs pass this check and the others of its comparison
    needed: float = 0.0  # the share of the runs that have to; 0 for an end of a range
    compared_with: str = ""  # what the runs' own targets are
    branch: str = ""  # Only the runs that meet the condition of this name are counted.
    summary: Statistic | None = None  # This statistic of the runs is judged, and no single run.
    sd: float | None = None  # of the runs, if the text prints one
    line: int = 0  # of the test's file, where it was made


class Setting(Struct):
    """One setting of an experiment, and where its value comes from."""

    name: str
    value: Any
    mark: Literal["stated", "inferred", "assumed", "given"]  # The user gave it, in place of ours.
    why: str
    figure: str | None  # "document:id" of the figure or the sentence that it is read from
    line: int | None  # of that entry
    others: list[str] = []  # the other choices of an assumed setting, each with its source


class UsedRun(Struct):
    """An experiment as a claim used it. Plain settings, which train nothing, have no seeds."""

    name: str
    settings: list[Setting]
    seeds: list[int] = []  # this audit's own
    recorded: int = 0  # how many runs of the survey's record were used beside them
    cached: bool = True  # nothing of it was trained by this audit
    diverged: list[int] = []  # the seeds, own or recorded, with a value that is not finite
    frozen: list[int] = []  # those on which the experiment says that training had come to a standstill
    command: str = ""  # trains it by itself, so that a reader can play with its settings


class Finding(Struct):
    """A verdict against the text that is on record, so that it does not fail the audit."""

    verdict: Verdict  # as on record: a trained claim may come out better on other seeds
    correction: str  # what is true instead: the statement of the claims below
    corrected_by: list[str]  # their ids; claims that share them are one finding
    weight: Weight
    proof: list[str] = []  # a sentence for each step
    wording: str = ""  # what the text could say instead, in its own language
    repair_command: str = ""  # accepts the repair, once the text has been edited


class Count(Struct):
    """How many of some runs show a claim."""

    showing: int
    runs: int
    interval: tuple[float, float]  # the share's 90% interval


class Claim(Struct):
    """One case of a claim, with its verdict and its evidence."""

    id: str  # as in "claims/test_x.py::test_y[case]"
    document: str
    section: str
    lines: list[int]  # of its statements and figures, the main one first; settings have their own
    entries: list[str]  # ids in the document's ledger
    kind: Kind
    statement: str  # in our English
    verdict: Verdict
    case: str = ""  # its parameters in words, as in "reverse KL"
    failed: bool = False  # it makes the exit status 1
    message: str = ""  # why it failed, was not run or cannot be verified
    pending: bool = False  # it has not been run yet, and the audit is still going on
    condition: str = ""  # for `qualified`: what the text omits
    confirms_nothing: str = ""  # why its agreement with the text is no confirmation, if it is none
    checks: list[Check] = []
    runs: list[str] = []  # keys of `Results.runs`
    seeds: list[int] = []  # this audit's own
    share: float | None = None  # of the runs that show it, if it counts runs
    interval: tuple[float, float] | None = None  # the share's 90% interval
    settled: bool | None = None  # The interval gives one verdict throughout.
    own: Count | None = None  # the part of that share that this audit trained
    recorded: Count | None = None  # the part from the survey's record, if that was used
    extra_seeds: int = 0  # how many of `seeds` were added, as the first ones left the verdict in doubt
    record_lapsed: bool = False  # Its study has a record, but of other settings or other training code.
    explains: list[str] = []  # the ids of the claims whose dependence on the seed it gives the cause of
    disclosure: str = ""  # what was changed in its test after a result had been seen
    survey: dict[str, Any] | None = None  # Only releases up to 0.2.0 filled this field and the next.
    sensitivity: list[dict[str, Any]] = []
    headline: str = ""  # a short title, if it is one of the text's main claims
    edited: bool = False  # an edit of the text has touched it, so it has to hold
    finding: Finding | None = None
    corrects: bool = False  # it is our correction of a finding, not a statement of the text
    repairs: list[str] = []  # those of its entries that the author has repaired to say this correction
    table: str = ""  # the id of the table in the text whose cells it judges
    source: str = ""
    command: str = ""  # reruns just this claim


class Placed(Struct, kw_only=True):
    """Where a table or a picture stands."""

    document: str = ""
    section: str = ""
    line: int = 0  # it stood after the paragraph that holds this line
    title: str = ""


class Spread(Struct):
    """A table's cell that has a value for each seed."""

    values: list[float]
    quantity: Quantity  # the tolerance by which a text's copy of the cell is judged
    percent: bool = False

    @property
    def finite(self) -> list[float]:
        """The values of the runs that did not diverge."""
        return [each for each in self.values if isfinite(each)]


class Cells(Placed):
    """A table that an exhibit made."""

    columns: list[str]
    rows: list[list[str | int | float | Spread]]
    from_grid: list[str] = []  # the columns whose numbers a text would get from a grid or an optimiser
    id: str = ""  # for <!-- audit-table: ID -->

    def __post_init__(self) -> None:
        """Give back the numbers that JSON could only store as words."""
        for row in self.rows:
            row[:] = [float(str(each)) if each in ("nan", "inf", "-inf") else each for each in row]


class StoredDifference(Struct):
    """How a text departs from its ledger, or a ledger from its claims. A note has the same shape."""

    document: str
    state: Literal[DifferenceState, NoteState]
    line: int
    column: int
    id: str | None
    message: str


class Coverage(Struct):
    """How many numerals of a document have each role."""

    numerals: int
    structural: int
    claimed: int
    excused: int
    open: int
    unaudited: int = 0  # in sections that have not been adopted


class SentenceCoverage(Struct):
    """How many sentences of a document have each standing. Headings without a claim are left out."""

    tested: int  # a test judges it
    settings: int  # it only gives settings, which experiments read from it
    unverifiable: int  # it asserts something, but there is nothing to compute
    no_claim: dict[str, int]  # it asserts nothing checkable: how many, for each reason
    open: int  # nobody has said which of these it is
    unaudited: int  # its section has not been adopted
    repaired: int = 0  # it states our correction, on the author's word


class Unaudited(Struct):
    """A part of a text that has not been adopted. It starts at a heading."""

    section: str
    line: int
    last_line: int  # on which its last sentence starts


class Document(Struct):
    """What the report needs to know of a ledger."""

    title: str
    text: str | None  # the file's name, if the audit read one
    sections: dict[str, str]  # English titles by label, in reading order
    figures: dict[str, str]  # id: as printed
    excuses: list[dict[str, Any]]  # {"printed", "reason", "line"}
    unaudited: list[Unaudited] = []


class Change(Struct):
    """Something that differs from the previous audit in the same folder."""

    what: Literal["figure", "verdict"]
    document: str
    id: str  # of the figure or the claim
    before: str | None
    after: str | None


class Environment(Struct):
    """When, how and with what software an audit was run."""

    started: str
    seconds: float
    command: str
    device: str | None
    commit: str | None  # of the suite, if it is a checkout
    versions: dict[str, str]


class Results(Struct):
    """All that an audit found. It never quotes a text."""

    complete: bool  # false after a crash or an interrupt
    partial: list[str]  # why this is less than the whole audit, a sentence each; empty if it is whole
    claims: list[Claim]
    environment: Environment
    format: int = FORMAT
    documents: dict[str, Document] = {}
    tables: list[Cells] = []
    coverage: dict[str, Coverage] = {}
    sentences: dict[str, SentenceCoverage] = {}
    differences: list[StoredDifference] = []
    notes: list[StoredDifference] = []  # they fail nothing
    runs: dict[str, UsedRun] = {}
    studies: dict[str, dict[str, Any]] = {}  # how the survey chose each study's settings; 0.2.0 kept averages
    given: dict[str, Any] = {}  # the user's own values of settings, by "study.setting"
    retired: list[str] = []  # ids of claims whose statement the author has removed or repaired
    previous: str | None = None  # when the previous audit in this folder started
    changes: list[Change] = []
    last_verdicts: dict[str, Verdict] = {}  # each claim's latest verdict, kept across partial runs


class Layer(Struct, omit_defaults=True):
    """One thing that a panel draws. A density is an image: x and y are its edges, and z its rows."""

    style: Literal["line", "dashed", "dots", "density"]
    x: list[float]
    y: list[float]
    label: str = ""  # layers of one label share a colour and a legend entry; "" is drawn in grey
    z: list[list[float]] | None = None  # bottom row first; `label` then names the scale of colours
    log_range: tuple[float, float] | None = None  # the ends of that scale, if it is logarithmic


class Panel(Struct):
    """One pair of axes in a picture."""

    title: str
    layers: list[Layer]
    x: str = field(default="", name="x_label")  # These name the axes.
    y: str = field(default="", name="y_label")
    log_x: bool = False
    log_y: bool = False
    square: bool = False  # equal scales on both axes
    y_range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        """Make it plain data, as an exhibit may give a generator, or numbers from numpy."""
        self.layers = list(self.layers)
        self.y_range = self.y_range and (float(self.y_range[0]), float(self.y_range[1]))


class Picture(Placed):
    """A picture that an exhibit made."""

    panels: list[Panel]
    caption: str = ""  # what to see in them
    claim: str = ""  # the id of the claim that made it, unless an exhibit did


class Mark(Struct):
    """Where a ledger entry stands in a text, as offsets into its source."""

    entry: str | None  # the id; the reason, if excused; None for an open numeral
    role: Literal["figure", "statement", "excused", "open"]
    start: int
    end: int


class MarkedText(Struct):
    """A text, with the places of its ledger's entries."""

    source: str  # with "\n" line ends, and with comments and front matter blanked out
    marks: list[Mark]


class Page(Struct):
    """What only the HTML needs: the pictures, and the audited texts."""

    format: int = FORMAT
    pictures: list[Picture] = []
    texts: dict[str, MarkedText] = {}
