"""Storing and loading `results.json` and `page.json`, and comparing one audit with the last."""

import json
import math
from importlib import import_module
from pathlib import Path
from typing import Any

from lecture_audit.errors import Unusable
from lecture_audit.record.schema import FORMAT, Change, Page, Results
from lecture_audit.saving import write_whole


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


def _load(path: Path, keys: frozenset[str]) -> Any:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise Unusable(f"{path}: format {data['format']} is newer than this release reads ({FORMAT})")
        if keys - data.keys():
            raise KeyError
    except OSError as error:
        raise Unusable(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise Unusable(f"{path}: damaged, or not written by an audit: move it away") from None
    return data


def load(folder: Path) -> Results:
    return _load(folder / "results.json", Results.__required_keys__)


def load_page(folder: Path) -> Page:
    """Results that were passed on alone still make a page, without texts or pictures."""
    if not (folder / "page.json").exists():
        return Page(format=FORMAT, pictures=[], texts={})
    return _load(folder / "page.json", Page.__required_keys__)


def compare(results: Results, previous: Results | None) -> None:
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
    return import_module("lecture_audit.report.page").write_page(folder)
