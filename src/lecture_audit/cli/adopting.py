"""The commands that bring a text under audit: `numerals`, `init`, `adopt`, `sentences` and `bind`."""

import argparse
import json
import re
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lecture_audit.cli import texts
from lecture_audit.ledger import accepting, parts
from lecture_audit.ledger.binding import Binder
from lecture_audit.ledger.comparing import compare
from lecture_audit.ledger.comparison import Comparison
from lecture_audit.ledger.contents import SUFFIX, Ledger
from lecture_audit.ledger.docstrings import uses_of
from lecture_audit.ledger.likeness import groups
from lecture_audit.model.errors import Unusable
from lecture_audit.model.suite import Suite, suite_around
from lecture_audit.text.files import read_text
from lecture_audit.text.sentences import Numeral, Text


def _as_json(text: Text, numeral: Numeral) -> dict[str, Any]:
    """Give a numeral's place, with every field of its value and of its meaning."""
    line, column = text.position(numeral.start)
    fields = asdict(numeral.value) | asdict(numeral.meaning) | {"unclear": numeral.meaning.unclear or None}
    return {"line": line, "column": column, "printed": numeral.printed} | fields


def numerals(options: argparse.Namespace) -> int:
    text = read_text(Path(options.path).expanduser())
    found = [numeral for sentence in text.sentences for numeral in sentence.numerals]
    if options.json:
        print(json.dumps({"numerals": [_as_json(text, each) for each in found]}))
    else:
        for each in found:
            print("{}:{}:{}: {}".format(options.path, *text.position(each.start), each.describe()))
    return 0


def _list_sections(comparison: Comparison) -> None:
    text = comparison.text
    assert text
    for opener, *rest in groups(comparison.rows, lambda row: row.heading).values():
        heading = opener.sentence
        assert heading
        slots = [slot for row in (opener, *rest) for slot in row.wording.numerals]
        left = sum(slot.is_open and not slot.notation for slot in slots)
        place, state = f"L{opener.wording.line}", "unaudited" if opener.unaudited else "audited"
        title = "  " * max(0, heading.heading - 1) + text.quote(heading)[:60]
        print(f"{place:<6} {heading.section:<6} {state:<9} {left:>4} of {len(slots):>4} open  {title}")


def init(options: argparse.Namespace) -> int:
    path = Path(options.path).expanduser()
    text, title = read_text(path), options.name or path.stem
    name = options.name or re.sub(r"[^\w.-]+", "-", path.stem).strip(".-")
    suite = suite_around(Path.cwd()) if not options.claims else None
    suite = suite or Suite(Path(options.claims or "claims").absolute())
    target = suite.claims / (name + SUFFIX)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise Unusable(f"{name!r} cannot name a ledger: give --name with letters, digits, '.', '_' and '-'")
    if not text.sentences:
        raise Unusable(f"{path}: it has no prose, only code or comments")
    with texts.writing():
        if target.exists():
            raise Unusable(f"{target} exists already")
        empty = compare(Ledger(target, title), text, path)
        binder = Binder(compare(accepting.accept(empty, empty.matches), text, path))
        if options.section:
            binder.adopt(text.sentences, unaudited=True)
            binder.adopt(each for section in options.section for each in parts.section_named(text, section))
        comparison = compare(binder.ledger(), text, path)
        for each in comparison.differences:
            print(comparison.describe(each))
        if options.section:
            _list_sections(comparison)
        print("recorded in", texts.save(comparison.ledger, suite, path))
    print("Next, give each numeral a figure's id or an excuse: see `lecture-audit bind --help`.")
    return 0


def adopt(options: argparse.Namespace) -> int:
    with texts.writing():
        comparison = texts.one_comparison(options.suite, options.path)
        binder = Binder(comparison)
        for name in options.sections:
            binder.adopt(parts.section_named(binder.text, name), unaudited=options.later)
        if options.sections:
            comparison = compare(binder.ledger(), comparison.text, comparison.path)
            print("recorded in", texts.save(comparison.ledger, options.suite, comparison.path))
    _list_sections(comparison)
    return 0


def sentences(options: argparse.Namespace) -> int:
    for comparison in texts.comparisons(options.suite, options.path):
        text, path = comparison.text, comparison.path
        for row in comparison.rows:
            if text and row.sentence and (row.cover == "open" or not options.open):
                detail = ", ".join(row.wording.ids) or row.wording.no_claim
                cover = f"{row.cover} ({detail})" if detail else row.cover
                line, column = text.position(row.sentence.start)
                print(f"{path}:{line}:{column}: {cover}: {text.quote(row.sentence)}")
        counts = Counter(row.cover for row in comparison.rows if row.cover != "heading")
        print(f"{path}:", ", ".join(f"{count} {cover}" for cover, count in counts.items()))
    return 0


def _place(written: str | None) -> tuple[int, int]:
    place = re.fullmatch(r"(\d{1,9})(?::(\d{1,9}))?", written or "")
    if not place:
        raise Unusable("give a place as LINE:COLUMN, or one of --section, --table and --formula")
    return int(place[1]), int(place[2] or 1)


def _bind_numeral(binder: Binder, numeral: Numeral, options: argparse.Namespace, id: str) -> None:
    """Give a numeral the role that the options name. If it is to be a figure, it gets this id."""
    said = numeral.describe()
    if options.figure:
        slot = binder.figure(numeral, id, options.means)
        if options.means:
            said = f"{numeral.printed}, read as {slot.meaning.said_of(slot.value)}"
        said += f", as {id}"
    elif options.excuse:
        binder.excuse(numeral, options.excuse)
    else:
        if options.statement:
            binder.statement(binder.homes[numeral], options.statement)
        binder.constant(numeral)
    print("bound: {}:{}:".format(*binder.text.position(numeral.start)), said)


def _bind_place(binder: Binder, options: argparse.Namespace) -> None:
    """Bind the numeral or the sentence at the command's place."""
    line, column = _place(options.place)
    sentence = parts.sentence_at(binder.text, line, column)
    if options.statement:
        binder.statement(sentence, options.statement, line)
    elif options.no_claim:
        binder.no_claim(sentence, options.no_claim)
    else:
        _bind_numeral(binder, parts.numeral_at(binder.text, line, column), options, options.figure)
        return
    print("bound:", binder.text.quote(sentence))


def _bind_many(binder: Binder, options: argparse.Namespace) -> int:
    """Bind all that is open in a section, a table or a formula. It gives how many numerals were left."""
    text = binder.text
    if options.formula:
        found = parts.formula_at(text, *_place(options.formula))
        within = [binder.homes[found[0]]]
    else:
        if options.table:
            within = parts.table_at(text, *_place(options.table))
        else:
            within = parts.section_named(text, options.section)
        found = [numeral for sentence in within for numeral in sentence.numerals]
    if options.no_claim:
        for sentence in within:
            if not (sentence.heading or binder.wording(sentence).ids or binder.wording(sentence).no_claim):
                binder.no_claim(sentence, options.no_claim)
                print("bound:", text.quote(sentence))
        return 0
    found = binder.open_among(each for each in found if each.formula is not None or not options.in_formulas)
    if not found:
        raise Unusable("no numeral is open there")
    unclear = [each for each in found if each.meaning.unclear and options.figure]
    for numeral, id in binder.numbered_ids(found, options.figure or "").items():
        if numeral in unclear:
            print("left open: {}:{}:".format(*text.position(numeral.start)), numeral.describe())
        else:
            _bind_numeral(binder, numeral, options, id)
    return len(unclear)


def bind(options: argparse.Namespace) -> int:
    given = [options.figure, options.statement, options.excuse, options.no_claim, options.release]
    if any(each is not None and not each.strip() for each in given):
        raise Unusable("the id or the reason is empty")
    is_many = bool(options.section or options.table or options.formula)
    if is_many and options.place:
        raise Unusable("a place goes without --section, --table or --formula")
    if options.means and (is_many or not options.figure):
        raise Unusable("--means is for one --figure")
    suite, left = options.suite, 0
    with texts.writing():
        binder = Binder(texts.one_comparison(suite, options.path))
        if options.release:
            binder.release(options.release)
        elif is_many:
            left = _bind_many(binder, options)
        else:
            _bind_place(binder, options)
            id = options.figure or options.statement  # To bind it is to confirm that it means these.
            for use in uses_of(suite.claims, binder.comparison.ledger.name, [id] if id else []):
                print(f"    {use}")
        print("recorded in", texts.save(binder.ledger(), suite, binder.comparison.path))
    return int(bool(left))
