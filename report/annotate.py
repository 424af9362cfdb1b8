"""A document as HTML, with each claimed figure and statement marked where it stands.

It is rendered from the very tokens that the audit read, so what is shown is what was checked.
Of the document's own HTML only a few tags are kept, without their attributes.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from markdown_it.token import Token
from markupsafe import Markup, escape

from lecture_audit.text import markdown
from lecture_audit.text.inline import BLOCK_TAGS, TAG
from lecture_audit.text.sentences import Text

from .marks import Spot
from .maths import formula
from .titles import bare_titles

Marker = Callable[[Spot, Markup], Markup]  # makes a spot's link, around the given words

_DEBRIS = re.compile(r"[^一-鿿]{1,4}|.")
_STYLES = {"b", "i", "u", "s", "em", "strong", "del", "sup", "sub", "code", "kbd", "small", "pre"}
_INSIDE = {  # the tags of layout that are kept, each only inside another
    **dict.fromkeys(("table", "ul", "ol"), ()),
    **dict.fromkeys(("thead", "tbody", "tfoot", "caption", "tr", "td", "th"), ("table",)),
    "li": ("ul", "ol"),
}


@dataclass(frozen=True)
class Heading:
    id: str
    level: int  # 1 is the highest
    line: int
    words: Markup


@dataclass(frozen=True)
class Annotated:
    html: Markup
    headings: list[Heading]


def _part_of(sentence: int | None, html: str) -> Markup:
    """Give a part of a sentence its number, by which the page highlights and quotes it."""
    return (
        escape(html) if sentence is None else Markup('<span data-part="{}">{}</span>').format(sentence, html)
    )


def _image(address: str, description: str) -> Markup:
    """Give a picture's name in its place, since the page needs no other file."""
    name = "" if address.startswith("data:") else PurePosixPath(address).name
    return Markup('<code class="image" title="{}">[image {}]</code>').format(description, name)


class _Page:
    def __init__(self, text: Text, spots: Sequence[Spot], marker: Marker) -> None:
        self.text, self.spots, self.marker = text, deque(spots), marker
        self.plain = markdown.is_plain(text.visible, text.plain)
        self.starts = [sentence.start for sentence in text.sentences]
        self.spoken_of = {number for spot in spots for number in spot.sentences}
        self.open_tags: list[str] = []  # of the document's own HTML
        self.in_link = False  # a mark is a link too, so it waits until the document's link has ended

    def spots_until(self, offset: int) -> Iterator[Spot]:
        while self.spots and self.spots[0].end <= offset and not self.in_link:
            yield self.spots.popleft()

    def marks_until(self, offset: int) -> Markup:
        return Markup().join(self.marker(spot, Markup()) for spot in self.spots_until(offset))

    def sentence_at(self, offset: int) -> int | None:
        """Give the number of the sentence there, if some mark speaks of it."""
        number = bisect_right(self.starts, offset) - 1
        return number if number in self.spoken_of and offset < self.text.sentences[number].end else None

    def in_sentences(self, characters: str, offsets: Sequence[int]) -> Markup:
        runs = groupby(zip(characters, offsets, strict=False), key=lambda each: self.sentence_at(each[1]))
        return Markup().join(_part_of(number, "".join(each for each, _ in run)) for number, run in runs)

    def words(self, token: Token) -> Markup:
        """Give plain words, each figure wrapped by its mark. If markup runs through one, the mark follows."""
        content, offsets, done = token.content, token.meta["offsets"], 0
        html = Markup()
        for spot in self.spots_until(_end_of(token)):
            last = max(done, bisect_right(offsets, spot.end - 1))
            is_whole = spot.is_figure and spot.start in offsets[done:last]
            first = offsets.index(spot.start) if is_whole else last
            html += self.in_sentences(content[done:first], offsets[done:first])
            html += self.marker(spot, self.in_sentences(content[first:last], offsets[first:last]))
            done = last
        return html + self.in_sentences(content[done:], offsets[done:]) + content[max(done, len(offsets)) :]

    def maths(self, token: Token) -> Markup:
        """Give a formula with its figures underlined, and their marks after it."""
        offsets = token.meta["offsets"]
        indices = {offset: index for index, offset in enumerate(offsets)}
        figures, links, done = [], Markup(), 0
        for spot in self.spots_until(_end_of(token)):
            links += self.marker(spot, Markup())
            if spot.is_figure and indices.get(spot.start, -1) >= done and spot.end - 1 in indices:
                done = indices[spot.end - 1] + 1
                figures.append((indices[spot.start], done, spot.id))
        number = self.sentence_at(offsets[len(offsets) // 2]) if offsets else None
        # In plain text, a formula that carries its own full stop or comma once stood on a line of its own.
        is_displayed = token.markup == "display" or (self.plain and token.content.endswith((".", ",")))
        return _part_of(number, formula(token.content, figures, is_displayed=is_displayed)) + links

    def close_tags(self, count: int) -> Markup:
        return Markup("".join(f"</{self.open_tags.pop()}>" for _ in range(count)))

    def own_html(self, source: str) -> Markup:
        tag = TAG.match(source)
        name = tag["name"].lower() if tag else ""
        if name == "img":
            address = re.search(r"""\bsrc\s*=\s*["']?([^"'\s>]*)""", source)
            return _image(address[1] if address else "", "")
        if not tag or not (name in _STYLES or name in _INSIDE):
            breaks = name == "br" or (name in BLOCK_TAGS and tag and tag["closes"])
            return Markup("<br>" if breaks else "")
        if tag["closes"]:
            return self.close_tags(self.open_tags[::-1].index(name) + 1 if name in self.open_tags else 0)
        if _INSIDE.get(name) and not any(each in self.open_tags for each in _INSIDE[name]):
            return Markup(" ")
        self.open_tags.append(name)
        spans = re.findall(r"""\b(colspan|rowspan)\s*=\s*["']?([0-9]{1,2})""", source)
        return Markup(f"<{name}" + "".join(f' {key}="{count}"' for key, count in spans) + ">")

    def line_break(self, token: Token, previous: Token | None) -> Markup:
        if token.type == "softbreak" and not self.plain:
            return Markup("\n")
        is_debris = (
            self.plain and previous and previous.type == "text" and _DEBRIS.fullmatch(previous.content)
        )
        return Markup("" if is_debris else "<br>")  # A formula in bits gets back on one line.

    def child(self, token: Token, previous: Token | None) -> Markup:
        match token.type:
            case "text" | "text_special":
                return self.words(token)
            case "code_inline":
                return Markup("<code>{}</code>").format(self.words(token))
            case "maths":
                return self.maths(token)
            case "softbreak" | "hardbreak":  # a mark stays on the line that it speaks of
                return self.marks_until(_end_of(token) - 1) + self.line_break(token, previous)
            case "footnote":
                return Markup("<sup>[{}]</sup>").format(token.content)
            case "pointer":
                return Markup("<code>[{}]</code>").format(token.content)
            case "image":
                return _image(str(token.attrs["src"]), token.content)
            case "html_inline":
                return self.own_html(token.content)
            case "link_open":
                self.in_link = True
                return Markup('<a href="{}">').format(token.attrs["href"])
            case "link_close":
                self.in_link = False
                return Markup("</a>")
        return _tag(token)

    def leaf(self, token: Token) -> Markup:
        children = token.children or []
        html = list(map(self.child, children, [None, *children]))
        styles = 0
        while styles < len(self.open_tags) and self.open_tags[-1 - styles] in _STYLES:
            styles += 1
        return Markup().join([*html, self.close_tags(styles), self.marks_until(_end_of(token))])


def _end_of(token: Token) -> int:
    return token.meta["offsets"][-1] + 1 if token.meta.get("offsets") else 0


def _tag(token: Token) -> Markup:
    if not token.tag or token.hidden:
        return Markup()
    if token.nesting < 0:
        return Markup(f"</{token.tag}>" + "</div>" * (token.tag == "table"))
    kept = [Markup(' {}="{}"').format(*each) for each in token.attrs.items() if each[0] in ("start", "id")]
    frame = Markup('<div class="scroll">' * (token.tag == "table"))
    return frame + Markup("<{}{}>").format(token.tag, Markup().join(kept))


def _block(token: Token, page: _Page) -> Markup:
    if token.children is not None:
        html = page.leaf(token)
        is_loose = token.type == "html_block" and html.striptags() and not page.open_tags and "<t" not in html
        return Markup("<div>{}</div>").format(html) if is_loose else html
    if token.type == "inline":  # the title that an admonition has by default
        return escape(token.content)
    if token.type in ("fence", "code_block"):
        return Markup("<pre><code>{}</code></pre>").format(token.content.replace("¦", "|"))
    if token.type == "footnote_reference_open":
        return Markup("<blockquote><sup>[{}]</sup>").format(token.meta["label"])
    if token.type == "footnote_reference_close":
        return Markup("</blockquote>")
    if token.type == "paragraph_open" and token.markup:  # a bullet of plain text
        return Markup("<p>{} ").format(token.markup) if token.markup[0].isdigit() else Markup("<ul><li>")
    if token.type == "paragraph_close" and token.markup:
        return Markup("</p>" if token.markup[0].isdigit() else "</li></ul>")
    return _tag(token)


def _headings(tokens: list[Token], text: Text, name: str) -> list[Heading]:
    """Give each heading an id, and a rank that follows the page's own headings without a gap."""
    headings: list[Heading] = []
    above: list[str] = []  # the tags of the headings that the present one stands under, and its own
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            inline, closing = tokens[index + 1 : index + 3]
            above = [*(tag for tag in above if tag < token.tag), token.tag]
            token.tag = closing.tag = f"h{min(6, 2 + len(above))}"
            line = text.position(max(0, _end_of(inline) - 1))[0]
            id = token.attrs["id"] = f"{name}-line-{line}"
            words = [
                formula(each.content) if each.type == "maths" else escape(each.content)
                for each in inline.children or []
                if each.type in ("text", "text_special", "code_inline", "maths")
            ]
            headings.append(Heading(id, len(above), line, Markup().join(words)))
    return headings


def annotate(
    text: Text,
    name: str = "",
    spots: Sequence[Spot] = (),
    marker: Marker = lambda spot, words: words,
    exhibits: Mapping[int, Markup] | None = None,
) -> Annotated:
    """Give a text as HTML with its marks. `exhibits` go after the paragraph or list that holds their line."""
    page, exhibits = _Page(text, spots, marker), exhibits or {}
    tokens = markdown.parse(text.visible, page.plain)[0]
    if page.plain:
        tokens = bare_titles(tokens)
    headings, waiting = _headings(tokens, text, name), deque(sorted(exhibits))
    html, reached = [], 0
    for index, token in enumerate(tokens):
        html.append(_block(token, page))
        reached = max(reached, _end_of(token))
        following = tokens[index + 1].markup if index + 1 < len(tokens) else ""
        in_list = token.type == "paragraph_close" and token.markup and token.markup == following
        if token.level == 0 and token.nesting <= 0 and not in_list and not page.open_tags:
            html.append(Markup("\n"))
            while waiting and reached and waiting[0] <= text.position(reached - 1)[0]:
                html.append(exhibits[waiting.popleft()])
    html += [page.close_tags(len(page.open_tags)), page.marks_until(len(text.visible))]
    html += [exhibits[line] for line in waiting]
    return Annotated(Markup("".join(html).replace("</li></ul><ul><li>", "</li><li>")), headings)
