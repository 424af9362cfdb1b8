"""The parts of a text that an author can point at: a place, a formula, a table or a section."""

from bisect import bisect_left
from itertools import takewhile

from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Numeral, Sentence, Text


def sentence_at(text: Text, line: int, column: int) -> Sentence:
    """The sentence at a place, or the next one on its line."""
    index = bisect_left(text.sentences, (line, column), key=lambda each: text.position(each.end - 1))
    if index == len(text.sentences) or text.position(text.sentences[index].start)[0] > line:
        raise Unusable(f"no sentence is at {line}:{column}")
    return text.sentences[index]


def numeral_at(text: Text, line: int, column: int) -> Numeral:
    numerals = sentence_at(text, line, column).numerals
    for each in numerals:
        if text.position(each.start) <= (line, column) <= text.position(each.end - 1):
            return each
    options = ", ".join("{} at {}:{}".format(each.printed, *text.position(each.start)) for each in numerals)
    raise Unusable(f"no numeral is at {line}:{column}; the sentence has {options or 'none'}")


def formula_at(text: Text, line: int, column: int) -> list[Numeral]:
    """The numerals of the formula that holds the numeral at a place, or else the next one of the sentence."""
    numerals = [each for each in sentence_at(text, line, column).numerals if each.formula is not None]
    following = [each for each in numerals if text.position(each.end - 1) >= (line, column)]
    if not following:
        raise Unusable(f"no formula with a numeral is at {line}:{column}")
    return [each for each in numerals if each.formula == following[0].formula]


def table_at(text: Text, line: int, column: int) -> list[Sentence]:
    cell = sentence_at(text, line, column).cell
    if not cell:
        raise Unusable(f"no table is at {line}:{column}")
    return [each for each in text.sentences if each.cell and each.cell.table == cell.table]


def openers(text: Text) -> list[Sentence]:
    """The sentence that opens each section: its heading, or the text's first if that has none."""
    return [each for index, each in enumerate(text.sentences) if each.heading or index == 0]


def section_named(text: Text, name: str) -> list[Sentence]:
    """The sentences of a section and its subsections, named by number, by title, or as "L" and a line."""
    name, all_openers = name.strip().lstrip("§"), openers(text)
    by_number = [each for each in all_openers if each.section == name.rstrip(".")][:1]
    by_line = [each for each in all_openers if name.upper() == f"L{text.position(each.start)[0]}"]
    titles = {each: text.quote(each).casefold() for each in all_openers}
    by_title = [each for each in all_openers if titles[each] == name.casefold()]
    by_part_of_title = [each for each in all_openers if name.casefold() in titles[each]]
    found = by_number or by_line or by_title or by_part_of_title
    if len(found) != 1 or not name:
        lines = ", ".join(f"L{text.position(each.start)[0]}" for each in found)
        fault = f"could be {lines}" if found else "is no section's number or title"
        raise Unusable(f"{name!r} {fault}: `lecture-audit adopt PATH` lists the sections")
    opener = found[0]
    rest = text.sentences[text.sentences.index(opener) + 1 :]
    return [opener, *takewhile(lambda each: not each.heading or 0 < opener.heading < each.heading, rest)]
