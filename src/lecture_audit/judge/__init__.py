"""The comparisons that a claim makes. Each keeps its evidence for the report.

A claim that makes none is an `error`, and so is a failed `assert`: use `assert` only for what
the measurement itself needs. Values may be numbers, arrays or CPU tensors. NaN never passes.
`what` names the comparison in a few words, and is the same for every example of a property.
"""

from lecture_audit.judge.conditions import Condition, compare, near
from lecture_audit.judge.counting import conclusion, control, plausible, sometimes, trained
from lecture_audit.judge.evidence import needs
from lecture_audit.judge.exactly import equal, exact, leads_there, ordered, sampled
