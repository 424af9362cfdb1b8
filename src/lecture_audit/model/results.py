"""Storing and loading `results.json` and `page.json`, and comparing one audit with the last."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.migration import from_format_1
from lecture_audit.model.saving import write_whole
from lecture_audit.model.schema import FORMAT, Change, Page, Results

PAGE_SIGNATURE = b'<p class="note">An audit by lecture-audit'  # Every release's page holds this.
_NO_PAGE = b"</p><p>This audit did not finish: it is still running, was stopped, or could not write its page."


def dumps(value: Any, indent: int | None = None) -> str:
    """Give strict JSON, in which a value that is not finite is the string "nan", "inf" or "-inf"."""
    strict = json.loads(json.dumps(msgspec.to_builtins(value)), parse_constant=lambda name: str(float(name)))
    return json.dumps(strict, ensure_ascii=False, indent=indent)


def store(folder: Path, results: Results, page: Page) -> None:
    """Write both files. The old page goes first, so that a failure cannot leave it standing."""
    with using(f"cannot write the report to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # In a folder that is read-only, the file can still be overwritten.
            (folder / "index.html").unlink()
        (folder / "index.html").write_bytes(b"<!doctype html>" + PAGE_SIGNATURE + _NO_PAGE)
        write_whole(folder / "page.json", dumps(page).encode(errors="replace"))
        write_whole(folder / "results.json", dumps(results, indent=1).encode(errors="replace"))


def _load(path: Path, shape: type) -> Any:
    with using(path, "damaged, or not written by an audit ({}): move it away"):
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise Unusable(f"{path}: format {data['format']} is newer than this release reads ({FORMAT})")
        if data["format"] == 1 and shape is Results:
            data = from_format_1(data)
        return msgspec.convert(data, shape, strict=False)


def load(folder: Path) -> Results:
    """Give the results that any release has stored in a folder."""
    return _load(folder / "results.json", Results)


def load_page(folder: Path) -> Page:
    """Give the stored texts and pictures. Results that were passed on alone have none."""
    return _load(folder / "page.json", Page) if (folder / "page.json").exists() else Page()


def refuse_to_replace_a_stranger(folder: Path) -> None:
    """Raise if the folder has an `index.html` that no audit wrote. A full disk may have left ours empty."""
    path = folder / "index.html"
    with suppress(OSError):
        if (content := path.read_bytes()) and PAGE_SIGNATURE not in content:
            raise Unusable(f"{path} was not written by an audit: give --report-dir another folder")


def load_previous(folder: Path) -> Results | None:
    """Give the last audit in a folder. Raise if any file that an audit would replace there is not ours."""
    refuse_to_replace_a_stranger(folder)
    load_page(folder)
    return load(folder) if (folder / "results.json").exists() else None


def note_changes(results: Results, previous: Results | None) -> None:
    """Fill in what has changed. A claim that was not run keeps its last verdict for next time."""
    last = previous.last_verdicts if previous else {}
    judged = [claim for claim in results.claims if claim.verdict != "not-run"]
    results.last_verdicts = last | {claim.id: claim.verdict for claim in judged}
    if not previous:
        return
    results.previous = previous.environment.started
    for name in (name for name in results.documents if name in previous.documents):
        before, after = previous.documents[name].figures, results.documents[name].figures
        for id in (id for id in before | after if before.get(id) != after.get(id)):
            results.changes.append(Change("figure", name, id, before.get(id), after.get(id)))
    for claim in (each for each in judged if last.get(each.id, each.verdict) != each.verdict):
        results.changes.append(Change("verdict", claim.document, claim.id, last[claim.id], claim.verdict))
