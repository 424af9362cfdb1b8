"""One digit, sign, letter or TeX token is changed, and some fingerprint must change with it.

With LECTURE_AUDIT_EDITS=all every such edit is tried, which takes minutes, and `-s` prints the counts.
"""

import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Text

OWN = r"""## 2.1 Rolling 3 dice

We roll 6,000 times (see §2.3 and slides 4–6), and the mean is −3.50 ± 0.02. Step 500 is where it turns.
The bound $\|x - \mu\|_{2}^2 \leq \frac{1}{n} \sum_{i=1}^{10} e^{-2\lambda_i}$ holds, as Lee (2014) says.

由不等式 $2a \le b$ 和表 2 可知，特征图 64×64 的误差是 4–19%，而 f'(x) * T* 不超过 1e-3。

1. The set $\{a, -b\}$ has $\left| p(y \mid x) \right| > 0.5$, so W1 = 0.7{% note "It is 3." %} here.

$$\begin{pmatrix} a \\ -b \end{pmatrix} \cdot \mathbb{E}_{\text{data}}[x]\,y = 10^{-13}$$

| die | mean |
|---|---|
| d6 | 3.5 |
"""
SWAPS = dict(zip("+-−–<>=≤≥±×/^_|'*,()[]%", "-+++><<≥≤+++_^/*'.[]()‰", strict=True))
# Each harmless edit as "OLD to NEW", with what stands around its place, ¦. docs/reading.md lists them.
HARMLESS = {
    "the number of a reference": (
        r"\d to \d",
        r"(?:§|[Ss]lides?|Lecture|第|[表图]|练习|代码|办法|定理|推论|Theorem)\s*[\d.–、-]*¦|¦[\d.]*\s*节",
    ),
    "the number of a heading or an item": (r"\d to \d", r"(?:^|\n)[# ]*[(（]?[\d.]*¦"),
    "a command for a space or a size": (
        r"\\(?:[,;!\s]?|q?quad|left|right|[Bb]igg?|limits|displaystyle) to ",
        "",
    ),
    "two hyphens for a dash": ("- to --", r"^[^$]*(?:\$[^$]*\$[^$]*)*¦"),
}


def edits(source, start, end):
    """Give each small edit of a sentence: where it starts, what it replaces, and with what."""
    for found in re.compile(r"\\[A-Za-z]+|\\.|\S").finditer(source, start, end):
        old = found[0]
        if old.startswith("\\"):
            new = ["", r"\xi", old[1:]]
        elif old.isdecimal():
            new = [str(int(old) % 9 + 1)]
        elif old.isalpha():
            new = ["错" if old > "\u2e80" and old != "错" else "q" if old != "q" else "z"]
        else:
            new = ["", SWAPS[old], old * 2] if old in SWAPS else [""] if old in "{}" else []
        yield from ((found.start(), old, each) for each in new)


def silent_edits(text, count):
    """Try some edits, each in its paragraph alone. Count the silent ones by kind, and all that were tried."""
    source = text.source
    possible = [edit for each in text.sentences for edit in edits(source, each.start, each.end)]
    tried = possible if count is None else random.Random(0).sample(possible, min(count, len(possible)))
    kinds = Counter()
    for at, old, new in tried:
        before, after = source[:at].rpartition("\n\n")[2], source[at + len(old) :].partition("\n\n")[0]
        one, other = (Text(before + each + after, text.plain).sentences for each in (old, new))
        if [each.fingerprint for each in one] == [each.fingerprint for each in other]:
            fitting = (
                kind
                for kind, (replaced, around) in HARMLESS.items()
                if re.fullmatch(replaced, f"{old} to {new}") and re.search(around, f"{before}¦{after}")
            )
            kinds[next(fitting, f"UNLISTED: {before[-15:]}[{old} to {new}]{after[:15]}")] += 1
    return kinds, len(tried)


def test_no_edit_of_our_own_sentences_is_silent():
    kinds, tried = silent_edits(Text(OWN), None)
    assert tried > 400
    assert set(kinds) <= set(HARMLESS)


FOLDER = os.environ.get("LECTURE_AUDIT_TEXT")


@pytest.mark.skipif(not FOLDER, reason="LECTURE_AUDIT_TEXT names no folder of texts")
@pytest.mark.parametrize(
    "path", sorted(Path(FOLDER).glob("*.txt")) if FOLDER else [], ids=lambda path: path.stem
)
def test_no_edit_of_the_audited_texts_is_silent(path):
    kinds, tried = silent_edits(
        read_text(path), None if os.environ.get("LECTURE_AUDIT_EDITS") == "all" else 40
    )
    print(f"\n{path.name}: {kinds.total()} silent of {tried}", *kinds.items(), sep="\n")
    assert set(kinds) <= set(HARMLESS)
