import random
import shutil
import subprocess

import pytest
from hypothesis import example, given

from dossier_core.model.merge import Clash, clashes, merge_bodies, merge_lines
from dossier_core.model.settlement import Settlement, field_dispute
from tests.model.test_sections import markdown
from tests.support import BODY, refused


def edited(rows, rng, tag):
    """With up to three lines inserted, removed or replaced."""
    rows = list(rows)
    for number in range(rng.randint(1, 3)):
        start = rng.randrange(len(rows))
        added = [f"{tag}{number}\n" for _ in range(rng.randint(0, 1))]
        end = start + rng.randint(0, 1)
        rows[start:end] = added
    return rows


@pytest.mark.skipif(not shutil.which("git"), reason="compares with git merge-file")
def test_line_merges_agree_with_git(tmp_path):
    rng = random.Random(1)
    base = [f"line {n}\n" for n in range(14)]
    clean = 0
    for _ in range(200):
        ours, theirs = edited(base, rng, "ours"), edited(base, rng, "theirs")
        versions = {"ours": ours, "base": base, "theirs": theirs}
        for name, rows in versions.items():
            (tmp_path / name).write_text("".join(rows))
        git = subprocess.run(
            ["git", "merge-file", "-p", *versions], cwd=tmp_path, capture_output=True, text=True
        )
        parts = list(merge_lines(base, ours, theirs))
        assert bool(clashes(parts)) == bool(git.returncode)
        if not git.returncode:
            clean += 1
            assert "".join(parts) == git.stdout
    assert 50 < clean < 190


def said(text):
    """Two spellings of one heading or bullet say the same, and a placeholder says nothing."""
    rows = {row.strip().strip("#*+-: \t\ufeff").casefold() for row in text.split("\n")}
    return rows - {"", "none", "none.", "n/a"}


@given(markdown, markdown, markdown)
@example(base="", current="# T", proposed="NONE")
def test_keeping_both_loses_no_line_that_either_side_added(base, current, proposed):
    settlement = Settlement(merge_bodies(base, current, proposed, by_line=True), {}, [])
    settlement.pick_rest("both")
    assert said(f"{current}\n{proposed}") - said(base) <= said(settlement.body)


def test_different_sections_merge_and_new_ones_keep_their_place():
    current = BODY.replace("Seats", "Licences") + "\n## Risks\nChurn."
    proposed = BODY.replace("## Findings", "## Decisions\n- Go.\n\n## Findings").replace(
        "Drafted", "Done"
    )
    merged = merge_bodies(BODY, current, proposed, by_line=False)
    assert "".join(merged) == proposed.replace("Seats", "Licences") + "\n## Risks\nChurn."


def test_removing_a_section_that_the_other_side_changed_clashes():
    removed = BODY.replace("## Findings\n- One.\n\n", "")
    [clash] = clashes(merge_bodies(BODY, BODY.replace("One", "Two"), removed, by_line=True))
    assert clash == Clash("Findings", "## Findings\n- Two.\n\n", "", base="## Findings\n- One.\n\n")


def test_choices_can_be_undone_and_survive_a_rebase():
    def fresh(*more):
        return Settlement(
            ["a\n", Clash("S", "b\n", "c\n"), *more],
            {},
            [field_dispute("status", "active", "blocked")],
        )

    settlement = fresh()
    with refused("invalid_input", "pick a side"):
        settlement.pick(0, "both")
    settlement.pick(1, "both")
    settlement.edit(1, "mine")
    assert settlement.body == "a\nmine\n"
    assert (settlement.undo(), settlement.body, settlement.span(1)) == (1, "a\nb\nc\n", range(1, 3))
    rebased = fresh(Clash("T", "x\n", "y\n"))
    rebased.carry_over(settlement)
    assert (rebased.undecided, rebased.body) == ([0, 2], "a\nb\nc\nx\n")
