"""A text's file: reading it or saying why it cannot be read, and changing parts of it."""

import codecs
import re
import shlex
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from lecture_audit.model.errors import Unusable, using
from lecture_audit.text.sentences import Text

LIMIT = 10_000_000  # bytes
SUFFIXES = {".txt", ".md", ".markdown", ".qmd", ".rmd", ".myst"}
ENCODINGS = ["utf_8", "utf_16", "gb18030"]
GB18030_DOUBT = (
    "the file was read as GB18030; if it is Windows-1252, has a stray byte, or lost characters when it was "
    "saved as GBK, restore it and save it as UTF-8"
)
_PANDOC = "pandoc {0} --to=gfm+tex_math_dollars --output={1}"
CONVERTERS = {
    ".ipynb": "jupytext --to=myst --output={1} {0}",
    ".pdf": "pdftotext {0} {2}, or convert its source with pandoc",
    **dict.fromkeys((".tex", ".docx", ".odt", ".rst", ".html", ".org"), _PANDOC),
}


def refusal(path: Path) -> str | None:
    """Say why a file of this kind is not read, and what converts it. Give None if it is read."""
    if command := CONVERTERS.get(path.suffix.lower()):
        names = (shlex.quote(str(path.with_suffix(suffix))) for suffix in (path.suffix, ".md", ".txt"))
        return f"a {path.suffix} file is not read: convert it with {command.format(*names)}"
    return None


def decode(content: bytes, name: object) -> tuple[str, str]:
    """Give a file's text, with its own line ends, and its encoding. Valid UTF-8 is always taken as that."""
    if len(content) > LIMIT:
        raise Unusable(f"{name}: larger than the limit of {LIMIT // 10**6} MB")
    fitting = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    decoded = min(fitting, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if decoded is None or "\0" in str(decoded):
        raise Unusable(
            f"{name}: not text in UTF-8, GB18030, or UTF-16 with a byte order mark. It may be "
            "Windows-1252, or have a stray byte of that: save it as UTF-8"
        )
    return str(decoded).lstrip("\ufeff"), decoded.encoding


def read_bytes(path: Path) -> bytes:
    if why := refusal(path):
        raise Unusable(f"{path}: {why}")
    with using(path), path.open("rb") as file:
        return file.read(LIMIT + 1)


@lru_cache(maxsize=8)  # A command may read its text again, to see that it has not changed meanwhile.
def text_of(content: bytes, path: Path) -> Text:
    source, encoding = decode(content, path)
    if not source.strip():
        raise Unusable(f"{path}: the file is empty")
    source, suffix = source.replace("\r\n", "\n").replace("\r", "\n"), path.suffix.lower()
    try:
        text = Text(source, plain=suffix == ".txt", myst=suffix == ".myst")
    except Unusable as error:
        raise Unusable(f"{path}: {error}") from None
    text.is_gb18030 = encoding == "gb18030"
    return text


def read_text(path: Path) -> Text:
    return text_of(read_bytes(path), path)


def files_in(folder: Path) -> list[Path]:
    """List a folder's files, without hidden ones and without what is in its subfolders."""
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and not path.is_dir())


class Splice(NamedTuple):
    """A replacement of part of a text. Its offsets are those of `Text.source`, whose lines end with "\\n"."""

    start: int
    end: int
    new: str


def spliced(content: bytes, splices: Iterable[Splice], name: object) -> bytes:
    """Give a file's bytes with only the splices changed. New lines end as the file's first line does."""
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
