"""Writing into a text's file: finding the cells of a table's row, and changing no other byte."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from lecture_audit.model.errors import Unusable
from lecture_audit.text.files import decode
from lecture_audit.text.fingerprints import Span
from lecture_audit.text.markdown import BLANK, shield_bars
from lecture_audit.text.sentences import Text

_CELL = re.compile(r"[^|]+|(?<=\|)(?=\|)")  # It may be empty only between two bars.


class Row(NamedTuple):
    cells: list[Span]  # between the bars, with their spaces and comments; none if the line is no row


def row_at(text: Text, line: int) -> Row:
    """Give the places in the source of the cells of a Markdown table's row."""
    if line > text.lines:
        return Row([])
    start = text.line_start(line)
    row = shield_bars(text.visible[start : text.line_end(line)]).rstrip()
    lead = len(row) - len(row.lstrip(f"> \t{BLANK}"))
    cells = _CELL.finditer(row, lead) if "|" in row else ()
    return Row([(start + cell.start(), start + cell.end()) for cell in cells])


class Splice(NamedTuple):
    """A replacement of part of a text. Its offsets are those of `Text.source`, whose lines end with "\\n"."""

    start: int
    end: int
    new: str


def spliced(content: bytes, splices: Iterable[Splice], name: object) -> bytes:
    """Give a file's bytes with the splices made. New lines end as the file's first line does."""
    raw, encoding = decode(content, name)
    if encoding == "utf_16":
        encoding = "utf_16_be" if content.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    opening, body = content[: len(content) - len(raw.encode(encoding))], raw.encode(encoding)
    if opening + body != content:
        raise Unusable(f"{name}: it cannot be written back unchanged in {encoding}: save it as UTF-8")
    doubled = [found.start() - count for count, found in enumerate(re.finditer("\r\n", raw))]
    line_end = (re.findall("\r\n?|\n", raw) or ["\n"])[0]
    for start, end, new in sorted(splices, reverse=True):
        start, end = (offset + bisect_left(doubled, offset) for offset in (start, end))
        raw = raw[:start] + new.replace("\n", line_end) + raw[end:]
    try:
        return opening + raw.encode(encoding)
    except UnicodeError:
        raise Unusable(f"{name}: {encoding} lacks a character of the tables: save it as UTF-8") from None
