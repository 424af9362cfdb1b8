"""How release 0.1.0 unwrapped a block and took its markup off."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from lecture_audit.ledger.format1.blocks import MATHS, Span

HAN = "\u2e80-\u9fff\uf900-\ufaff"

# One character for one, so offsets stay put. "，" is kept: unlike ",", it seldom groups thousands.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if code != ord("，")}
_PLAIN |= str.maketrans("−–‐‑‒﹣〜∼’′\u00a0\u3000\t", "------~~''   ")
_WIDE_COMMA = re.compile(r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_WIDE = re.compile(f"[{HAN}\uff00-\uffef]")
_SPLIT_NUMBER = re.compile(r"\d[.,，]?\n[\d.,%]|[\d%]\n[-–−~]|[-–−~]\n\d|\de\n-|\d\ne-?\d")
_MARKUP = re.compile(
    r"!\[[^\]\n]{0,500}\]\([^)\n]{0,2000}\)|\[\^\w{1,20}\]:?"  # images, footnotes
    r"|\[(?=[^\[\]\n]{1,500}\]\([^)\s]*[/.#][^)\n]{0,2000}\))"  # links
    r"|\]\([^)\s]{0,2000}[/.#][^)\n]{0,2000}\)"
    r"|</?(?:b|i|u|em|strong|mark|span|br|a|p|div|code|small|center|font)(?:\s[^<>]{0,500})?/?>"
    r"|\\(?=[*_|#\[\]$`<>~.()!+-])|(?<!\d)\*|\*(?!\s*\d)|`|==(?=\S)|(?<=\S)=="
    r"|(?<![A-Za-z0-9}])_|_(?![A-Za-z0-9{\\])|\s#+\s*$|[\u200b-\u200d\u2060\u00ad\ufeff]"
)


@dataclass(frozen=True)
class Prose:
    text: str
    offsets: list[int]
    in_maths: list[bool]
    closings: list[int]  # where each displayed formula ends, unless a comma carries the sentence on


def prose(source: str, lines: list[Span]) -> Prose:
    pieces: list[str] = []
    offsets: list[int] = []
    for start, end in lines:
        line = source[start:end].strip()
        if not line:
            continue
        start = source.index(line, start)
        if pieces:
            seam = f"{pieces[-1][-2:]}\n{line[:3]}"
            if not (_WIDE.search(pieces[-1][-1] + line[0]) or _SPLIT_NUMBER.search(seam)):
                pieces.append(" ")
                offsets.append(offsets[-1] + 1)
        pieces.append(line)
        offsets += range(start, start + len(line))
    text = _WIDE_COMMA.sub(",", "".join(pieces)).translate(_PLAIN)

    in_maths, keep = [False] * len(text), [True] * len(text)
    closings = []
    for formula in MATHS.finditer(text):
        start, end = formula.span(formula.lastgroup or 0)
        keep[formula.start() : formula.end()] = [False] * len(formula[0])
        keep[start:end] = in_maths[start:end] = [True] * (end - start)
        if formula.lastgroup in ("display", "square") and not text[start:end].rstrip().endswith(","):
            closings.append(end)
    for markup in _MARKUP.finditer(MATHS.sub(lambda formula: "§" * len(formula[0]), text)):
        keep[markup.start() : markup.end()] = [False] * len(markup[0])
    kept = [i for i, each in enumerate(keep) if each]
    return Prose(
        "".join(text[i] for i in kept),
        [offsets[i] for i in kept],
        [in_maths[i] for i in kept],
        [bisect_left(kept, end) for end in closings],
    )
