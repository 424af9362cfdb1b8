"""The commands that look after an audit's files: `report`, `cache` and `copy`."""

import argparse
import shutil
import time
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from lecture_audit import BUILT_IN
from lecture_audit.cli import texts
from lecture_audit.ledger import storage
from lecture_audit.model.errors import Unusable, using
from lecture_audit.model.suite import KEPT_LEDGERS, Suite


def report(options: argparse.Namespace) -> int:
    print(import_module("lecture_audit.report.page").rebuild(options.folder))
    return 0


def cache(options: argparse.Namespace) -> int:
    from lecture_audit.train.cache import Cache, cache_folder

    store, size = Cache(cache_folder()), 0.0
    for folder in store.folders():
        days = (time.time() - folder.stat().st_mtime) / 86400
        sizes = [file.stat().st_size / 1e6 for file in folder.glob("*.run")]
        if options.prune is not None and days >= options.prune:
            with store.writing():
                shutil.rmtree(folder)
            use = "removed"
        else:
            size += sum(sizes)
            use = f"used {days:.0f} days ago"
        print(f"{folder.name:<64} {len(sizes):>4} seeds {sum(sizes):>7.2f} MB  {use}")
    print(f"{size:.1f} MB in {store.folder}")
    return 0


def copy(options: argparse.Namespace) -> int:
    """Make the built-in suite the user's own. Claims that they have already written may stay beside it."""
    folders = ("claims", "fixtures", "lib")
    files = [path for name in folders for path in (BUILT_IN / name).rglob("*") if path.is_file()]
    targets = {
        path: options.folder / path.relative_to(BUILT_IN)
        for path in files
        if path.suffix in (".py", ".toml", ".json", ".npz")
    }
    for target in (options.folder / "fixtures", options.folder / "lib", *targets.values()):
        if target.exists():
            raise Unusable(f"{target} exists already: name a new folder, as in `lecture-audit copy audit`")
    with using(f"cannot write to {options.folder}"):
        for source, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if (kept := KEPT_LEDGERS / source.name).exists() and source.suffix == ".toml":
                print(f"{target} is a copy of {kept}, which this suite does not read")
                ledger, suite = storage.load(kept), Suite((options.folder / "claims").absolute())
                if ledger.text:
                    texts.save(replace(ledger, path=target), suite, Path(ledger.text))
                    continue
                source = kept
            shutil.copyfile(source, target)
    print(f"Copied {', '.join(folders)} to {options.folder.absolute()}. Commands run there now use them.")
    return 0
