import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model import notes, sections
from dossier_core.service.meeting import add_note
from tests.support import NOW, body_of, create

DAY = NOW.date()


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_a_note_of_several_lines_is_one_list_item(ctx, end):
    create(ctx)
    typed = end.join(["", "Agreed:", "## Findings", "", "- a", "  - b", ""])
    add_note(ctx, "pricing", typed, decision=True, by="Wen")
    [item] = sections.items(body_of(ctx), "Decisions")
    head = f"[{ctx.store.today()}] Agreed:"
    assert item == f"{head}\n    ## Findings\n\n    - a\n      - b\n    (By: Wen)"
    assert sections.items(body_of(ctx), "Findings") == ["One."]


def test_a_note_of_one_line_stays_one_line():
    assert notes.list_item(" Ship  it\n", day=DAY, by="Wen") == f"- [{DAY}] Ship it (By: Wen)"


def test_pasted_code_stays_fenced():
    item = notes.list_item("```sh\n## ls\n```", day=DAY, by="")
    assert item == f"- [{DAY}]\n    ```sh\n    ## ls\n    ```"


ROWS = ["```", "```py", "````", "~~~", "- ```", "## Findings", "# Title", "   ## x", "", "- a", "b"]


@given(
    rows=st.lists(st.sampled_from(ROWS), min_size=1).filter(any),
    before=st.sampled_from(["", "```\n", "~~~\n", "```\ncode\n```\n"]),
    after=st.sampled_from(["", "~~~~~\nx\n~~~~~\n"]),
)
def test_no_paste_changes_which_sections_there_are(rows, before, after):
    if after and before == "~~~\n":
        before = ""  # the later fence would close this one
    body = f"## Situation\n{before}\n## Decisions\n- Old.\n\n## Findings\n{after}\n## Last\n"
    item = notes.list_item("\n".join(rows), day=DAY, by="Wen")
    noted = sections.apply(body, [sections.SectionEdit("Decisions", item)])
    headings = [section.heading for section in sections.split(noted)]
    assert headings == ["", "Situation", "Decisions", "Findings", "Last"]
    assert len(sections.items(noted, "Decisions")) == 2
