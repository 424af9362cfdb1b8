"""How a report tells of its audit. It gets passed on, so its commands and messages name no outside folder."""

import os
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from lecture_audit import __version__
from lecture_audit.model.schema import Environment
from lecture_audit.plugin.audit import Audit
from lecture_audit.plugin.case import Case
from lecture_audit.settings import Experiment

_FOLDERS = re.compile(r"""(?<![^\s'"=(\[])(?:~|\.\.|[A-Za-z]:)?(?:[/\\]+[^\s/\\'"]+)*[/\\]+(?=[^\s/\\])""")


def _quoted(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _home(audit: Audit) -> Path:
    """Give the folder that the report's commands are for: the working one, unless the suite is elsewhere."""
    here, suite = Path.cwd(), audit.suite
    is_near = suite.root.is_relative_to(here) or here.is_relative_to(suite.root)
    return here if suite.is_installed or is_near else suite.root


def without_paths(message: str, audit: Audit) -> str:
    """Give a message in which each path outside the project is cut down to its last part."""
    for folder in (_home(audit), audit.suite.root):
        if folder != folder.parent:
            message = message.replace(f"{folder}{os.sep}", "")
    # These are known, and so are found even if they hold a space.
    given = [audit.text, audit.report_folder, audit.cache.folder]
    for path in filter(None, given):
        if path.is_absolute() or ".." in path.parts:
            message = message.replace(str(path), path.name)
    message = message.replace(str(Path.home()), "~") if len(Path.home().parts) > 1 else message
    if audit.options.scheduler:
        message = message.replace(audit.options.scheduler, "ADDRESS")
    return _FOLDERS.sub("", message)


def _audit_command(arguments: Sequence[str], audit: Audit) -> str:
    """Give the command as it was typed, with each word that is a path outside the project cut down."""
    is_ours = "--noconftest" in arguments[:1]  # That is how `lecture-audit` starts pytest.
    shown = ["lecture-audit" if is_ours else "pytest"]
    for word in sys.argv[1:] if is_ours else arguments:
        option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        path = Path(os.path.abspath(os.path.expanduser(value)))
        if value.startswith(("~", "..")) or os.path.isabs(value):
            value = str(path.relative_to(_home(audit))) if path.is_relative_to(_home(audit)) else path.name
        shown.append(option + equals + ("ADDRESS" if value == audit.options.scheduler else value))
    return _quoted(shown)


def command(audit: Audit, *words: str) -> str:
    """Give a command that runs as pasted. A `.venv` in the project need not have been activated."""
    program, home = Path(sysconfig.get_path("scripts"), "lecture-audit"), _home(audit)
    is_here = program.is_relative_to(home) and home != home.parent
    return _quoted([str(program.relative_to(home)) if is_here else program.name, *words])


def play_command(audit: Audit, experiment: Experiment) -> str:
    """Give the command that trains an experiment by itself, as this audit did."""
    own = [f"--set={name}={value}" for name, value in audit.given.of(experiment).items()]
    return command(audit, "run", experiment.name, *own)


def rerun_command(case: Case) -> str:
    """Give the command that shows this case's evidence again, and leaves the full report alone."""
    audit, options, home = case.audit, case.audit.options, _home(case.audit)
    file, _, name = case.id.partition("::")
    if not audit.suite.is_installed:
        file = Path(os.path.relpath(audit.suite.root / file, home)).as_posix()
    words = [f"{file}::{name}", *(f"--set={each}" for each in options.set)]
    if audit.text:
        text = Path(os.path.abspath(audit.text))
        if text.is_relative_to(home):
            words.append(f"--lecture={text.relative_to(home).as_posix()}")
        elif case.differs or case.points_anew or any(each.ledger.text for each in audit.comparisons.values()):
            words.append("--last-lecture")
    if case.declared.experiments:
        given = {"seeds": audit.seed_count, "first-seed": options.first_seed, "device": audit.device}
        words += [f"--{name}={value}" for name, value in given.items() if value]
        words += ["--ignore-record"] if options.ignore_record else []
    return command(audit, *words, "--report-dir=build/rerun")


def environment(audit: Audit, arguments: Sequence[str] = ()) -> Environment:
    """Give when, how and with what software an audit starts. `arguments` are pytest's."""
    commit = None
    with suppress(OSError):
        if (audit.suite.root / ".git").exists():
            git = ["git", "-C", str(audit.suite.root), "describe", "--always", "--dirty"]
            commit = subprocess.run(git, capture_output=True, text=True).stdout.strip() or None
    versions = {"python": platform.python_version(), "lecture-audit": __version__}
    versions |= {name: version(name) for name in ("torch", "numpy", "scipy", "pytest", "hypothesis")}
    started = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    return Environment(started, 0.0, _audit_command(arguments, audit), "cpu", commit, versions)
