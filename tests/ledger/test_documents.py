"""Which file is a ledger's text, and what happens when it is not there or cannot be read."""

import shutil
from pathlib import Path

import pytest

from lecture_audit.ledger import storage
from tests.conftest import ROOT
from tests.ledger.samples import NOTE

HOOK = (ROOT / ".pre-commit-hooks.yaml").read_text("utf-8").partition("entry: ")[2].split("\n")[0].split()[1:]
COMMANDS = [["check"], ["accept"], ["sentences"], ["tables"], ["repairs"], ["review", "--base=HEAD"], HOOK]


def test_an_audit_reads_the_text_that_its_ledger_names(project):
    project.edit("mean 3.5", "mean 9.5")
    assert project.audit("-m", "not slow")[1] == 1
    assert project.verdicts["one_roll"] == "refuted"


def test_commands_find_it_from_any_folder_of_the_project(project, monkeypatch):
    project.edit("mean 3.5", "mean 9.5")
    monkeypatch.chdir(project.folder / "claims")
    status, output = project.command("check")
    assert (status, output.partition(":")[0]) == (1, str(Path("../dice.md")))


def test_a_named_text_that_is_not_there_is_an_error_until_its_new_place_is_accepted(project):
    Path("README.md").write_text("Take 3 eggs.", encoding="utf-8")
    project.text.rename("第一讲.md")
    for words in [*COMMANDS, [*HOOK, "README.md"]]:
        status, output = project.command(*words)
        assert (status, "names the text dice.md, which is not there" in output) == (2, True), words
    assert project.audit()[1] == 4
    assert project.command("accept", "第一讲.md")[0] == 0
    assert (storage.load(project.ledger).text, project.command("check")) == ("第一讲.md", (0, ""))


def test_a_text_outside_the_project_is_not_named(project):
    outside = shutil.move(project.text, project.folder.parent)
    project.forget_the_text()
    assert (project.command("accept", outside)[0], storage.load(project.ledger).text) == (0, "")
    status, output = project.command("check")
    assert (status, "no ledger names its text" in output) == (2, True)


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    "content",
    [(NOTE + "骰子").encode() + b"\x93", NOTE.encode("utf-16-le")],
    ids=["a stray quote", "UTF-16 with no mark"],
)
def test_a_text_that_cannot_be_read_is_never_passed_over(project, content, is_named):
    if not is_named:
        project.forget_the_text()
        project.text = project.text.rename("讲义10.md")
    project.text.write_bytes(content)
    for words in (["check", "."], [*HOOK, project.text.name], ["accept", "."]):
        status, output = project.command(*words)
        assert (status, project.text.name in output) == (2, True), words


@pytest.mark.parametrize("suffix", [".qmd", ".Rmd"])
def test_every_file_of_a_folder_is_read_or_named(project, suffix):
    project.text.rename(project.text.with_suffix(suffix))
    others = {"dice.pdf": b"%PDF", "plot.png": b"\0", "empty.md": b"", "README.md": b"Hello."}
    for name, content in others.items():
        Path(name).write_bytes(content)
    status, output = project.command("check", ".")
    assert (status, [name for name in others if f"not read: {name}" not in output]) == (0, [])


def test_of_two_copies_in_a_folder_only_a_named_one_is_read(project):
    Path("copy.txt").write_text(NOTE.replace("3.5", "9"), encoding="utf-8")
    assert project.command("check", ".") == (0, "not read: copy.txt: it matches no ledger\n")
    project.forget_the_text()
    assert project.command("check", ".")[0] == 2


@pytest.mark.parametrize("is_named", [True, False])
def test_the_hook_passes_a_readme_but_not_a_ruined_text(project, is_named):
    if not is_named:
        project.forget_the_text()
    Path("README.md").write_text("# Summary\n\nTake 3 eggs. Beat them.\n", encoding="utf-8")
    assert project.command(*HOOK, "README.md")[0] == 0
    project.edit("3.5", "3.6")
    assert project.command(*HOOK, "README.md", "dice.md")[0] == 1
    assert project.command(*HOOK, "README.md")[0] == is_named
    project.text.write_text("Take 3 eggs.", encoding="utf-8")
    assert project.command(*HOOK, "README.md", "dice.md")[0] == (1 if is_named else 2)


def test_a_lossy_save_as_gbk_names_the_encoding_and_is_never_passed_over(project):
    project.edit("is 1.5", "is 1.5，而 χ² 不变")
    project.command("accept", project.text, "distance")
    project.text.write_bytes(project.text.read_text("utf-8").encode("gbk", "replace"))
    project.text.write_bytes(project.text.read_bytes().replace(b"typically", b"usually"))
    status, output = project.command("check")
    assert (status, output.count(": reworded: "), output.count("the file was read as GB18030")) == (1, 2, 1)
    Path("other.md").write_bytes("The author’s notes.".encode("cp1252"))
    assert project.command(*HOOK, "other.md")[0] == 2
