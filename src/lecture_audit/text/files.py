"""Reading a file as a text, or saying why it cannot be read."""

import re
import shlex
from pathlib import Path

from charset_normalizer import from_bytes

from lecture_audit.model.errors import Unusable
from lecture_audit.text.sentences import Text

LIMIT = 10_000_000  # bytes
SUFFIXES = {".txt", ".md", ".markdown", ".qmd", ".rmd", ".myst"}
ENCODINGS = ["utf_8", "utf_16", "gb18030"]
# A question mark that ends no question: it opens a line or a word, or touches a number or a Greek letter.
_LOST_CHARACTER = re.compile(
    r"^ *\?|(?<=[\s(（=，])\?(?=\w)|(?<=[α-ω])\?|(?<![A-Za-z/]{3})\?\d|(?<= )\? \d|\d\?[?A-Za-z]",
    re.MULTILINE,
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


def _is_misread(text: str, as_utf8: str) -> bool:
    """Tell whether bytes that fit GB18030 are not that: they give rare characters, or are nearly UTF-8."""
    chinese = re.findall("[\u3400-\u9fff\ue000-\uf8ff]", text)
    common = sum(b"\xb0" <= each.encode("gb2312", "ignore") < b"\xd8" for each in chinese)  # its first level
    faults = as_utf8.count("\ufffd")
    return 2 * common < len(chinese) or len(re.findall(r"[^\0-\x7f\ufffd]", as_utf8)) >= faults


def _line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def decode(content: bytes, name: object) -> tuple[str, str]:
    """Give a file's text, with its own line ends, and its encoding. Valid UTF-8 is always taken as that."""
    if len(content) > LIMIT:
        raise Unusable(f"{name}: larger than the limit of {LIMIT // 10**6} MB")
    fitting = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    decoded = min(fitting, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    text, encoding = (str(decoded), decoded.encoding) if decoded is not None else ("", "")
    as_utf8 = content.decode("utf-8", "replace")
    if "\0" in text or (not encoding and b"\0" in content):
        cause = "it holds zero bytes, as UTF-16 without a byte order mark does"
    elif not encoding or (encoding == "gb18030" and _is_misread(text, as_utf8)):
        line = _line_of(as_utf8, as_utf8.find("\ufffd"))
        cause = f"line {line} has a byte of another encoding, such as Windows-1252"
    elif (
        encoding == "gb18030"
        and text.encode("gbk", "ignore") == content
        and (lost := _LOST_CHARACTER.search(text))
    ):
        raise Unusable(
            f"{name}: line {_line_of(text, lost.start())} has a “?” where saving as GBK seems to have lost a "
            "character: restore the text, and save it as UTF-8"
        )
    else:
        return text.lstrip("\ufeff"), encoding
    raise Unusable(f"{name}: not text in UTF-8, UTF-16 or GB18030: {cause}. Save it as UTF-8")


def read_bytes(path: Path) -> bytes:
    if why := refusal(path):
        raise Unusable(f"{path}: {why}")
    try:
        with path.open("rb") as file:
            return file.read(LIMIT + 1)
    except OSError as error:
        raise Unusable(f"{path}: {error.strerror}") from None


def text_of(content: bytes, path: Path) -> Text:
    source = decode(content, path)[0].replace("\r\n", "\n").replace("\r", "\n")
    if not source.strip():
        raise Unusable(f"{path}: the file is empty")
    try:
        return Text(source, plain=path.suffix.lower() == ".txt", myst=path.suffix.lower() == ".myst")
    except Unusable as error:
        raise Unusable(f"{path}: {error}") from None


def read_text(path: Path) -> Text:
    return text_of(read_bytes(path), path)


def files_in(folder: Path) -> list[Path]:
    """List a folder's files, without hidden ones and without what is in its subfolders."""
    return sorted(path for path in folder.iterdir() if path.name[0] != "." and not path.is_dir())
