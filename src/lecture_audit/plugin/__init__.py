"""The pytest plugin. It acts only when pytest is pointed at a folder named `claims`, or into one."""

import os
import tempfile
from pathlib import Path

import pytest

from lecture_audit import BUILT_IN
from lecture_audit.errors import Unusable


class _Hooks:
    @pytest.hookspec
    def pytest_audit_stored(self, folder: Path) -> None:
        """`results.json` and `page.json` have been written to this folder."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(_Hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("lecture-audit").addoption
    text = os.environ.get("LECTURE_AUDIT_TEXT")
    add(
        "--lecture",
        metavar="PATH",
        default=text,
        help="a text, or a folder of texts, to read the figures from",
    )
    add("--changed", action="store_true", help="run only the claims that an edit of the text touches")
    add("--seeds", metavar="N", type=int, help="train every experiment on this many seeds")
    add("--first-seed", metavar="N", type=int, default=0, help="count seeds from here, for a disjoint set")
    add("--sensitivity", action="store_true", help="judge trained claims again, one assumed setting changed")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="where to train")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask scheduler's workers")
    add("--report-dir", metavar="DIR", default="build/report", help="where the report goes")


def _claims_folders(config: pytest.Config) -> list[Path]:
    folders = []
    for argument in config.args:
        path = Path(os.path.abspath(config.invocation_params.dir / argument.partition("::")[0]))
        inside = [
            each for each in (path / "claims", path, *path.parents) if each.name == "claims" and each.is_dir()
        ]
        # A checkout may itself lie somewhere below a folder of that name.
        folders += [
            each
            for each in inside[:1]
            if not config.rootpath.is_relative_to(each) or any(each.glob("*.ledger.toml"))
        ]
    return list(dict.fromkeys(folders))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: trains networks")
    config.addinivalue_line("markers", "gpu: the wide sweep; -m gpu judges the trained claims on many seeds")
    config.addinivalue_line("markers", "finding: a verdict against the text that is on record")
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = [str(BUILT_IN / "claims")]
    folders = _claims_folders(config)
    if not folders or config.option.help:
        return
    # Before numpy and torch load. Workers inherit it.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"))
    from lecture_audit.plugin.audit import Audit
    from lecture_audit.plugin.judging import Judging
    from lecture_audit.plugin.recording import Recording

    worker = getattr(config, "workerinput", None)
    if worker:
        meeting = Path(worker["audit_meeting"])
    else:
        scratch = tempfile.TemporaryDirectory(prefix="lecture-audit-", ignore_cleanup_errors=True)
        config.add_cleanup(scratch.cleanup)
        meeting = Path(scratch.name)
        (meeting / "started").touch()
    try:
        audit = Audit(config, folders, meeting)
        config.pluginmanager.register(Judging(audit), "audit-judging")
        if not worker and not config.option.collectonly:
            config.pluginmanager.register(Recording(audit), "audit-recording")
    except Unusable as error:
        raise pytest.UsageError(str(error)) from None
