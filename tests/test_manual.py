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
        r"```(sh|python|csv)\n(.*?)```", (ROOT / "docs/adding.md").read_text(encoding="utf-8"), re.DOTALL
    )
    files = iter(["claims/test_dice.py", "claims/test_learning.py", "runs.csv", "claims/test_runs.py"])
    for language, code in blocks:
        if language != "sh":
            Path(next(files)).write_text(code, encoding="utf-8")
        for line in code.splitlines() if language == "sh" else []:
            assert project.run(*shlex.split(line)[1:]).returncode == 0, line
    assert project.verdicts == {"mean_of_a_roll": "not-run", "guess_settles": "not-run", "my_runs": "holds"}
    assert list(project.results["last_verdicts"].values()) == ["holds"] * 3
    assert Path("claims/survey/learning.json").exists()
    assert "One roll has the printed mean." in project.page.read_text(encoding="utf-8")


def test_the_example_of_the_training_library_learns():
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/lib.md").read_text(encoding="utf-8"), re.DOTALL
    )
    names = {}
    exec(code, names)
    assert (names["history"]["error"][:, -1] < names["history"]["error"][:, 0] / 10).all()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
