"""A document as HTML, with each claimed figure and statement marked where it stands.

It is rendered from the very tokens that the audit read, so what is shown is what was checked.
Of the document's own HTML only a few tags are kept, without their attributes.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from markdown_it.token import Token
from markupsafe import Markup, escape

from lecture_audit.record.schema import Mark, MarkedText
from lecture_audit.text import markdown
from lecture_audit.text.inline import BLOCK_TAGS, TAG

from .maths import formula, marked

Marker = Callable[[Sequence[Mark], Markup], tuple[str, Markup]]  # gives the verdict, and the marked text
Spot = tuple[int, int, list[Mark]]  # a figure's start and end, or twice a statement's end, and its marks

_STYLES = {"b", "i", "u", "s", "em", "strong", "del", "sup", "sub", "code", "kbd", "small", "pre"}
_INSIDE = {  # the tags of layout that are kept, each only inside another
    **dict.fromkeys(("table", "ul", "ol"), ()),
    **dict.fromkeys(("thead", "tbody", "tfoot", "caption", "tr", "td", "th"), ("table",)),
    "li": ("ul", "ol"),
}


def _spots(marks: Sequence[Mark]) -> deque[Spot]:
    spots: dict[tuple[int, int], list[Mark]] = defaultdict(list)
    for mark in marks:
        spots[mark["end"] if mark["role"] == "statement" else mark["start"], mark["end"]].append(mark)
    return deque(sorted(((start, end, here) for (start, end), here in spots.items()), key=lambda s: s[1::-1]))


def _image(address: str, description: str) -> Markup:
    """The page needs no other file, so a picture is only named."""
    name = "" if address.startswith("data:") else PurePosixPath(address).name
    return Markup('<code class="image" title="{}">[image {}]</code>').format(description, name)


class _Page:
    def __init__(self, marks: Sequence[Mark], marker: Marker, plain: bool) -> None:
        self.spots, self.marker, self.plain = _spots(marks), marker, plain
        self.open_tags: list[str] = []  # of the document's own HTML
        self.in_link = False  # a mark is a link too, so it waits until the document's link has ended

    def spots_until(self, offset: int) -> Iterator[Spot]:
        while self.spots and self.spots[0][1] <= offset and not self.in_link:
            yield self.spots.popleft()

    def marks_until(self, offset: int) -> Markup:
        return Markup().join(self.marker(here, Markup())[1] for _, _, here in self.spots_until(offset))

    def words(self, token: Token) -> Markup:
        """A figure is wrapped by its mark. If markup runs through it, the mark follows it."""
        content, offsets, done = token.content, token.meta["offsets"], 0
        indices = {offset: index for index, offset in enumerate(offsets)}
        html = Markup()
        for start, end, here in self.spots_until(offsets[-1] + 1 if offsets else 0):
            last = max(done, indices.get(end - 1, -1) + 1)
            first = indices[start] if done <= indices.get(start, -1) < last else last
            html += escape(content[done:first]) + self.marker(here, escape(content[first:last]))[1]
            done = last
        return html + content[done:]

    def maths(self, token: Token) -> Markup:
        """Inside a formula a figure is coloured, and its link follows the formula."""
        tex, offsets = token.content, token.meta["offsets"]
        indices = {offset: index for index, offset in enumerate(offsets)}
        coloured, links, done = "", Markup(), 0
        for start, end, here in self.spots_until(offsets[-1] + 1 if offsets else 0):
            verdict, link = self.marker(here, Markup())
            links += link
            if start < end and indices.get(start, -1) >= done and end - 1 in indices:
                coloured += tex[done : indices[start]] + marked(
                    tex[indices[start] : indices[end - 1] + 1], verdict
                )
                done = indices[end - 1] + 1
        return formula(tex, coloured + tex[done:] if coloured else "") + links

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

    def child(self, token: Token, previous: Token | None) -> Markup:
        match token.type:
            case "text" | "text_special":
                return self.words(token)
            case "code_inline":
                return Markup("<code>{}</code>").format(self.words(token))
            case "maths":
                return self.maths(token)
            case "softbreak" if self.plain:  # a formula in bits gets back on one line
                return Markup(
                    "" if previous and previous.type == "text" and len(previous.content) <= 4 else "<br>"
                )
            case "softbreak":
                return Markup("\n")
            case "hardbreak":
                return Markup("<br>")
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
        html = [
            self.child(child, children[index - 1] if index else None) for index, child in enumerate(children)
        ]
        styles = 0
        while styles < len(self.open_tags) and self.open_tags[-1 - styles] in _STYLES:
            styles += 1
        return Markup().join([*html, self.close_tags(styles), self.marks_until(_end_of(token))])


def _end_of(leaf: Token) -> int:
    return leaf.meta["offsets"][-1] + 1 if leaf.meta.get("offsets") else 0


def _tag(token: Token) -> Markup:
    if not token.tag or token.hidden:
        return Markup()
    name = token.tag
    if token.type.startswith("heading"):  # below the page's own headings
        name = f"h{min(6, max(2, int(name[1])) + 1)}"
    if token.nesting < 0:
        return Markup(f"</{name}>")
    kept = {key: value for key, value in token.attrs.items() if key == "start"}
    return Markup("<{}{}>").format(
        name, Markup().join(Markup(' {}="{}"').format(*each) for each in kept.items())
    )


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


def annotate(text: MarkedText, marker: Marker, exhibits: Mapping[int, Markup], plain: bool) -> Markup:
    """`exhibits` go after the paragraph, or the whole list, that holds their line."""
    plain = markdown.is_plain(text["source"], plain)
    visible = markdown.hide(text["source"], plain)[0]
    page, tokens = _Page(text["marks"], marker, plain), markdown.parse(visible, plain)[0]
    line_starts = [0, *(found.end() for found in re.finditer("\n", visible))]
    waiting = deque(sorted((line_starts[min(line, len(line_starts)) - 1], line) for line in exhibits))
    html, reached = [], 0
    for index, token in enumerate(tokens):
        html.append(_block(token, page))
        reached = max(reached, _end_of(token))
        following = tokens[index + 1].markup if index + 1 < len(tokens) else ""
        in_list = token.type == "paragraph_close" and token.markup and token.markup == following
        if token.level == 0 and token.nesting <= 0 and not in_list and not page.open_tags:
            html.append(Markup("\n"))
            while waiting and waiting[0][0] < reached:
                html.append(exhibits[waiting.popleft()[1]])
    html += [page.close_tags(len(page.open_tags)), *(exhibits[line] for _, line in waiting)]
    return Markup("".join(html).replace("</li></ul><ul><li>", "</li><li>"))
