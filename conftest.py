"""Wires the audit's plugin to the report."""

from pathlib import Path

pytest_plugins = ["lecture_audit.plugin"]


def pytest_audit_stored(folder: Path) -> None:
    from report.page import write_page

    write_page(folder)
