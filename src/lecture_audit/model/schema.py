"""The shapes of what an audit stores: `results.json`, and `page.json` beside it.

Both are strict JSON: a value that is not finite is stored as the string "nan", "inf" or "-inf".
"""

from typing import Any, Final, Literal, NotRequired, TypedDict

from lecture_audit.model.verdicts import Kind, Verdict, Weight

FORMAT: Final = 1

Number = float | str


class Counted(TypedDict):
    """Some runs, in parallel lists."""

    values: list[Number]
    shown: list[bool]
    limits: NotRequired[list[Number]]  # what each value was compared with, where that differs by run


class Check(TypedDict):
    """One comparison that a claim made. Repeats of it are folded into the closest call."""

    what: str
    verdict: Verdict
    figure: str | None  # the ledger's id, if a printed figure was judged
    printed: str | None  # may be TeX, as in "10^{-13}"
    target: list[Number] | None  # [low, high] of the printed figure or the threshold
    measured: Number | None  # over seeds, the median
    passing: list[Number] | None  # [low, high] that would have passed
    tolerance: str  # that range in words, with its reason
    cases: int  # how many comparisons were folded in
    seeds: NotRequired[list[int]]  # only for trained checks: the audit's own, with the lists of `Counted`
    values: NotRequired[list[Number]]
    shown: NotRequired[list[bool]]
    limits: NotRequired[list[Number]]
    compared_with: NotRequired[str]  # what those limits are, in words
    recorded: NotRequired[Counted]  # the survey's confirming seeds, which were pooled with those
    showing: NotRequired[int]  # how many of the pooled runs meet this and the conditions beside it
    runs: NotRequired[int]
    branch: NotRequired[str]  # Only the runs that meet this condition are counted.
    tally: NotRequired[str]  # such as "22 of 29 runs; 50% needed"
    summary: NotRequired[str]  # "median" or "mean": `measured` is that statistic, and it alone is judged
    percent: NotRequired[bool]  # The values are shares.
    anecdote: NotRequired[bool]  # A few runs are enough, as the text speaks of single seeds.
    control: NotRequired[str]  # what was put to this test in order to fail it, as it did


class Setting(TypedDict):
    name: str
    value: Any
    mark: Literal["stated", "inferred", "assumed"]
    why: str
    figure: str | None  # "document:id" of the figure or the sentence that it is read from
    line: int | None  # of that entry
    others: NotRequired[list[str]]  # the other choices of an assumed setting, each with its source


class UsedRun(TypedDict):
    """An experiment as a claim used it. Plain settings, which train nothing, have no seeds."""

    name: str
    settings: list[Setting]
    seeds: list[int]
    cached: bool  # nothing of it was trained by this audit
    diverged: list[int]  # seeds with a value that is not finite


class Finding(TypedDict):
    """A verdict against the text that is on record, so that it does not fail the audit."""

    verdict: Verdict  # as recorded: a trained claim may come out otherwise on other seeds
    correction: str  # what is true instead: the statement of the claims below
    corrected_by: list[str]  # their ids; claims that share them are one finding
    weight: Weight
    proof: list[str]  # a sentence for each step
    wording: str  # what the text could say instead, in its own language; "" if none is offered
    repair_command: str  # records the repair, once the text has been edited


class Sensitivity(TypedDict):
    setting: str
    value: Any
    verdict: Verdict
    measured: str


class ChoiceCount(TypedDict):
    value: Any
    showing: int
    runs: int


class SurveyedSetting(TypedDict):
    name: str
    chosen: Any
    matters: bool  # Its choices differ, in how often they show the claim, by more than chance.
    choices: list[ChoiceCount]


class Survey(TypedDict):
    """What the record says of one claim."""

    study: str
    pooled: int  # the confirming seeds that were pooled with the audit's own
    showing: int  # of the runs over all choices of settings
    runs: int
    settings: list[SurveyedSetting]


class Rivals(TypedDict):
    """One setting of a study, in parallel lists. The first choice is the declared one."""

    name: str
    choices: list[Any]
    gains: list[float]  # how many more printed figures a run agrees with than under the first choice
    margins: list[float]  # A gain within its margin is a tie.
    chosen: int


class Study(TypedDict):
    commit: str | None
    device: str
    figures: list[str]  # the printed figures by which the reading was chosen
    runs: int  # over the design
    agreement: float  # how many of the figures those runs agree with, on average
    declared_agreement: float  # and how many the fit gives for the declared choices
    unconfirmed_agreement: float | None  # of fresh seeds at the best choices, if those were then not taken
    confirming_runs: int  # fresh seeds at the reading
    confirming_agreement: float
    settings: list[Rivals]


class Claim(TypedDict):
    id: str  # as in "claims/test_x.py::test_y[case]"
    document: str
    section: str
    lines: list[int]  # of its statements and figures, the main one first; settings have their own
    kind: Kind
    statement: str  # in our English
    case: str  # the parameters, as in "reverse_kl", or ""
    verdict: Verdict
    printed: str | None  # these three summarise the deciding checks
    measured: str | None
    tolerance: str | None
    seeds: list[int]  # this audit's own
    share: float | None  # of the runs that show it, if it counts runs
    interval: list[float] | None  # the share's 90% interval
    settled: bool | None  # The interval gives one verdict throughout.
    survey: Survey | None  # None if it was judged on this audit's seeds alone
    headline: str  # a short title, if it is one of the text's main claims
    failed: bool  # it makes the exit status 1
    message: str  # why it failed, was not run or cannot be verified
    condition: str  # for `qualified`: what the text omits
    entries: list[str]  # ids in the document's ledger
    edited: bool
    unconfirmed: bool  # it was reworded or moved since it was tested, and nobody has accepted it by name
    repairs: list[str]  # entries that were repaired to say this correction; they are among `entries`
    table: str  # the id of the table in the text whose cells it judges, or ""
    checks: list[Check]
    runs: list[str]  # keys of Results["runs"]
    finding: Finding | None
    corrects: bool  # it is our correction of a finding, not a statement of the text
    calibration: bool  # a setting was inferred from the figure that it judges
    illustration: bool  # the experiment is our own, and the text reports none
    anecdote: bool  # it is about single seeds, and need only be a plausible draw from ours
    sensitivity: list[Sensitivity]
    source: str
    command: str  # reruns just this claim


class Placed(TypedDict):
    """Where a table or a picture stands."""

    document: str
    section: str
    line: int  # it stood after the paragraph that holds this line
    title: str


class Cells(TypedDict):
    columns: list[str]
    rows: list[list[Any]]  # cells: text, a number, or a spread {"median", "low", "high", "values"}


class Table(Placed, Cells):
    id: str  # for <!-- audit-table: ID -->; "" in results of release 0.1.0


class StoredDifference(TypedDict):
    """How a text departs from its ledger, or a ledger from its claims (state "unused")."""

    document: str
    state: str
    line: int
    column: int
    id: str | None
    message: str


class Coverage(TypedDict):
    numerals: int
    structural: int
    claimed: int
    excused: int
    open: int
    unaudited: int  # in sections that have not been adopted


class SentenceCoverage(TypedDict):
    """How many sentences of a document have each standing. Headings without a claim are left out."""

    tested: int  # a test judges it
    settings: int  # it only gives settings, which experiments read from it
    unverifiable: int  # it asserts something, but there is nothing to compute
    no_claim: dict[str, int]  # it asserts nothing checkable: how many, for each reason
    open: int  # nobody has said which of these it is
    unaudited: int  # its section has not been adopted


class Unaudited(TypedDict):
    """A part of a text that has not been adopted. It starts at a heading."""

    section: str
    line: int
    last_line: int  # on which its last sentence starts


class Document(TypedDict):
    title: str
    text: str | None  # the file's name, if the audit was given one
    sections: dict[str, str]  # English titles by label, in reading order
    figures: dict[str, str]  # id: as printed
    excuses: list[dict[str, Any]]  # {"printed", "reason", "line"}
    unaudited: list[Unaudited]


class Change(TypedDict):
    """Something that differs from the previous audit in the same folder."""

    what: Literal["figure", "verdict"]
    document: str
    id: str  # of the figure or the claim
    before: str | None
    after: str | None


class Environment(TypedDict):
    started: str
    seconds: float
    command: str
    device: str | None
    commit: str | None  # of the suite, if it is a checkout
    versions: dict[str, str]


class Results(TypedDict):
    format: int
    complete: bool  # false after a crash or an interrupt
    partial: list[str]  # why this is less than the whole audit, a sentence each; empty if it is whole
    claims: list[Claim]
    tables: list[Table]
    coverage: dict[str, Coverage]  # by numeral
    sentences: dict[str, SentenceCoverage]
    documents: dict[str, Document]
    differences: list[StoredDifference]
    notes: list[StoredDifference]  # they fail nothing: "unclaimed", "unconfirmed", "unchecked", and so on
    runs: dict[str, UsedRun]
    studies: dict[str, Study]  # those that have been surveyed
    retired: list[str]  # ids of claims whose statement the author has removed or repaired
    previous: str | None  # when the previous audit in this folder started
    changes: list[Change]
    last_verdicts: dict[str, Verdict]  # each claim's latest verdict, kept across partial runs
    environment: Environment


class Layer(TypedDict):
    """`density` is an image: x and y are its [low, high] edges and z its rows, bottom first."""

    style: Literal["line", "dashed", "dots", "density"]
    x: list[Number]
    y: list[Number]
    label: str  # layers of one label share a colour and a legend entry; "" is drawn in grey
    z: NotRequired[list[list[Number]]]  # then `label` names the scale of colours
    log_range: NotRequired[list[float]]  # the ends of that scale, if it is logarithmic


class Panel(TypedDict):
    title: str
    x_label: str
    y_label: str
    log_x: bool
    log_y: bool
    square: bool  # equal scales on both axes
    y_range: list[float] | None
    layers: list[Layer]


class Panels(TypedDict):
    panels: list[Panel]
    caption: NotRequired[str]  # what to see in them


class Picture(Placed, Panels):
    pass


class Mark(TypedDict):
    """Where a ledger entry stands in a text, as offsets into its source."""

    entry: str | None  # the id; the reason, if excused; None for an open numeral
    role: Literal["figure", "statement", "excused", "open"]
    start: int
    end: int


class MarkedText(TypedDict):
    source: str  # with "\n" line ends, and with comments and front matter blanked out
    marks: list[Mark]


class Page(TypedDict):
    """What only the HTML needs. It holds the audited texts, which `results.json` never quotes."""

    format: int
    pictures: list[Picture]
    texts: dict[str, MarkedText]
