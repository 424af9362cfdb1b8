"""Files to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from lecture_audit.errors import Unusable

LIMIT = 10_000_000  # bytes
SUFFIXES = {".txt", ".md", ".markdown"}


def read_text(path: Path) -> str:
    """With "\\n" line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(LIMIT + 1)
    except OSError as error:
        raise Unusable(f"{path}: {error.strerror}") from None
    if len(content) > LIMIT:
        raise Unusable(f"{path}: larger than the limit of {LIMIT // 10**6} MB")
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0).best()
    if decoded is None or "\0" in str(decoded):
        raise Unusable(f"{path}: not text in UTF-8, UTF-16 or GB18030")
    text = str(decoded).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Unusable(f"{path}: the file is empty")
    return text


def texts_in(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] != "."]
    return sorted(path for path in files if not path.is_dir())
