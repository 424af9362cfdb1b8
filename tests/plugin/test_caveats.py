"""An audit that exits 0 still says what it has not checked."""

from markupsafe import Markup


def page_words(project):
    return Markup(project.page.read_text(encoding="utf-8")).striptags()


def test_a_text_that_was_not_read_is_named(project):
    project.forget_the_text()
    without, with_text = (project.audit("-k", "one_roll", *more)[0] for more in ([], ["--lecture=dice.md"]))
    assert "No text was read, so the ledger's figures were judged: dice" in without
    assert "No text was read" not in with_text


def test_a_new_sentence_that_no_claim_covers_is_named(project):
    project.edit("steadier", "noisier")
    project.edit("by $n$.", r"by $\sqrt{n}$, which is 1.4 for a pair.")
    assert project.run("accept", "dice.md", "--repaired", "averaging").returncode == 0
    output, status = project.audit("--lecture=dice.md")
    assert (status, "No claim covers 1 new sentence of dice, from line 15 on." in output) == (0, True)
    assert "All of what we could check so far holds." in page_words(project)


def test_an_unconfirmed_rewording_is_not_counted_as_holding(project):
    project.edit("expected distance", "expected squared distance")
    project.run("accept", "dice.md")
    output, status = project.audit("--lecture=dice.md")
    assert (status, "Claims: 3 holds, 1 refuted, 1 error" in output) == (1, True)


def test_a_repair_is_shown_as_the_authors_word(project):
    project.edit("divides the standard deviation by $n$", r"multiplies the standard deviation by $\sqrt{n}$")
    assert b"on your word" in project.run("accept", "dice.md", "--repaired", "averaging").stdout
    output, _ = project.audit("--lecture=dice.md")
    assert "Claims: 4 holds\nRepaired, on the author's word: 1\n" in output
    assert "repaired, on the author's word: dice §2 line 22" in output
    assert '<a class="mark repaired sentence"' in project.page.read_text(encoding="utf-8")
    assert "That the new words state our correction is the author's word" in page_words(project)
