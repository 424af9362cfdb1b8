"""Where things are on disk, in a checkout and when installed."""

import os
import tempfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "suite").is_dir()
SUITE = PACKAGE / "suite" if INSTALLED else PACKAGE.parents[1]
CLAIMS = SUITE / "claims"
REPORT = Path("build/report")
ACCEPTED = Path("ledgers")  # installed ledgers are never written to: `accept` keeps its copies here


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("LECTURE_AUDIT_CACHE") or user_cache_path("lecture-audit")).absolute()


def write_whole(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)
