"""Storing and loading `results.json` and `page.json`, and comparing one audit with the last."""

import json
import math
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from lecture_audit.model.errors import Unusable
from lecture_audit.model.saving import write_whole
from lecture_audit.model.schema import FORMAT, Change, Page, Results
from lecture_audit.model.verdicts import weight_of

PAGE_SIGNATURE = b'<p class="note">An audit by lecture-audit'  # Every release's page holds this.


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def dumps(value: Any, indent: int | None = None) -> str:
    return json.dumps(_strict(value), ensure_ascii=False, allow_nan=False, indent=indent)


def store(folder: Path, results: Results, page: Page) -> None:
    try:
        write_whole(folder / "page.json", dumps(page).encode(errors="replace"))
        write_whole(folder / "results.json", dumps(results, indent=1).encode(errors="replace"))
    except OSError as error:
        raise Unusable(f"cannot write the report to {folder}: {error.strerror}") from None
    write_page(folder)


def _fill_in_later_fields(data: Any) -> None:
    """Release 0.1.0 knew no weights, proofs, shares or sentences, and took every claim to confirm."""
    data.setdefault("sentences", {})
    data.setdefault("notes", [])
    for coverage in data["coverage"].values():
        coverage.setdefault("unaudited", 0)
    for document in data["documents"].values():
        document.setdefault("unaudited", [])
    for table in data["tables"]:
        table.setdefault("id", "")
    data.setdefault("studies", {})
    for claim in data["claims"]:
        for name in ("calibration", "illustration", "anecdote", "unconfirmed"):
            claim.setdefault(name, False)
        claim.setdefault("repairs", [])
        claim.setdefault("table", "")
        for name in ("share", "interval", "settled", "survey"):
            claim.setdefault(name, None)
        claim.setdefault("headline", "")
        if finding := claim["finding"]:
            finding.setdefault("weight", weight_of(finding["verdict"]))
            finding.setdefault("proof", [])
            finding.setdefault("wording", "")
            finding.setdefault("repair_command", "")


def _load(path: Path, shape: Any) -> Any:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise Unusable(f"{path}: format {data['format']} is newer than this release reads ({FORMAT})")
        if shape is Results:
            _fill_in_later_fields(data)
        return msgspec.convert(data, shape)
    except OSError as error:
        raise Unusable(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise Unusable(f"{path}: damaged, or not written by an audit ({error}): move it away") from None


def load(folder: Path) -> Results:
    return _load(folder / "results.json", Results)


def load_page(folder: Path) -> Page:
    """Results that were passed on alone still make a page, without texts or pictures."""
    if not (folder / "page.json").exists():
        return Page(format=FORMAT, pictures=[], texts={})
    return _load(folder / "page.json", Page)


def _refuse_to_replace_a_stranger(folder: Path) -> None:
    path = folder / "index.html"
    with suppress(OSError):
        if PAGE_SIGNATURE not in path.read_bytes():
            raise Unusable(f"{path} was not written by an audit: give --report-dir another folder")


def load_previous(folder: Path) -> Results | None:
    """The last audit in a folder. If any file that an audit would replace there is not ours, it raises."""
    _refuse_to_replace_a_stranger(folder)
    load_page(folder)
    return load(folder) if (folder / "results.json").exists() else None


def note_changes(results: Results, previous: Results | None) -> None:
    """Fill in what has changed. A claim that was not run keeps its last verdict for next time."""
    last = previous["last_verdicts"] if previous else {}
    judged = [claim for claim in results["claims"] if claim["verdict"] != "not-run"]
    results["last_verdicts"] = last | {claim["id"]: claim["verdict"] for claim in judged}
    if not previous:
        return
    results["previous"] = previous["environment"]["started"]
    for name in (name for name in results["documents"] if name in previous["documents"]):
        before, after = (each["documents"][name]["figures"] for each in (previous, results))
        results["changes"] += [
            Change(what="figure", document=name, id=id, before=before.get(id), after=after.get(id))
            for id in before | after
            if before.get(id) != after.get(id)
        ]
    results["changes"] += [
        Change(
            what="verdict",
            document=each["document"],
            id=each["id"],
            before=last[each["id"]],
            after=each["verdict"],
        )
        for each in judged
        if last.get(each["id"], each["verdict"]) != each["verdict"]
    ]


def write_page(folder: Path) -> Path:
    """Make `index.html` from what is stored in the folder."""
    _refuse_to_replace_a_stranger(folder)
    return import_module("lecture_audit.report.page").write_page(folder)
