import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tutorial_works_as_written(project):
    shutil.rmtree("claims")
    blocks = re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / "docs/adding.md").read_text(encoding="utf-8"), re.DOTALL
    )
    for language, code in blocks:
        if language == "python":
            Path("claims/test_dice.py").write_text(code, encoding="utf-8")
        else:
            assert project.run(*shlex.split(code)[1:]).returncode == 0, code
    assert project.verdicts == {"mean_of_a_roll": "holds"}
    assert "One roll has the printed mean." in project.page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
