"""Where the cells of a Markdown table's row stand in the source, for a command that writes into them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from lecture_audit.text.fingerprints import Span
from lecture_audit.text.markdown import BLANK, shield_bars
from lecture_audit.text.sentences import Text


@dataclass(frozen=True)
class Row:
    cells: list[Span]  # between the bars, with their spaces and comments; none if the line is no row


def row_at(text: Text, line: int) -> Row:
    if line > text.lines:
        return Row([])
    start = text.line_start(line)
    row = shield_bars(text.visible[start : text.line_end(line)]).rstrip()
    lead = len(row) - len(row.lstrip(f"> \t{BLANK}"))
    bars = [each.start() for each in re.finditer(r"\|", row)]
    if not bars:
        return Row([])
    edges = ([] if bars[0] == lead else [lead - 1]) + bars + ([] if row.endswith("|") else [len(row)])
    return Row([(start + left + 1, start + right) for left, right in pairwise(edges)])
