from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields, checked
from dossier_core.store.document import Document
from tests.support import NOW, refused

CLEAN = """---
# Kept by hand, café 日本 🙂
id: dos_1
name: Pricing
updated_at: 2026-01-01T00:00:00Z
last_touched_at: 2026-01-01T00:00:00Z
status: blocked  # until legal answers
custom: {a: [1, 2]}
next_action: a --- b
open_questions:
  - Who pays?
  # ask Wen
  - When?
# after the list
importance: high
urgency: low
due_date: "2027-01-12"
---
# Pricing

---
Text.
"""
FIELDS = Fields(
    "Pricing", "blocked", "", "a --- b", ("Who pays?", "When?"), "high", "low", "2027-01-12"
)


def read(text):
    return Document(text.encode() if isinstance(text, str) else text, Path("dossier.md"), "pricing")


SPELLINGS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n\n" + CLEAN.replace("name:", "\nname:"),
    "trailing spaces": CLEAN.replace("---\n#", "---  \n#"),
    "case": CLEAN.replace("status: blocked", "Status: Blocked").replace("high", "HIGH"),
    "unquoted date": CLEAN.replace('"2027-01-12"', "2027-01-12"),
    "spelt date": CLEAN.replace('"2027-01-12"', "12 Jan 2027"),
    "block scalar": CLEAN.replace("next_action: a", "next_action: |\n  a"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_as_people_save_it_reads_the_same_and_changes_only_where_asked(text):
    document = read(text)
    assert (document.fields, document.body, document.notes) == (
        FIELDS,
        "# Pricing\n\n---\nText.\n",
        [],
    )
    expected = text.replace("urgency: low", "urgency: high").replace(
        "2026-01-01T00", "2026-12-25T12"
    )
    assert document.revised({"urgency": "high"}, None, NOW).content == expected.encode()


def test_comments_survive_changes_to_the_values_around_them():
    new = (
        read(CLEAN)
        .revised({"status": "active", "open_questions": (), "due_date": ""}, None, None)
        .content.decode()
    )
    assert "status: active  # until legal answers\n" in new
    assert "# ask Wen\nopen_questions: []\n# after the list\n" in new
    assert "due_date" not in new


def test_a_new_body_takes_the_files_line_ends():
    assert (
        read(SPELLINGS["crlf"]).revised({}, "a\nb\n", None).content.endswith(b"---\r\na\r\nb\r\n")
    )


@given(st.text(), st.lists(st.text()), st.text())
def test_any_text_is_stored_as_that_text_for_every_yaml_reader(action, questions, body):
    updates = checked({"next_action": action, "open_questions": questions}, NOW.date())
    new = read(CLEAN).revised(updates, body, NOW)
    assert (new.fields, new.body) == (FIELDS.updated(updates), body)
    assert yaml.safe_load(new.content.decode().split("\n---\n")[0])["next_action"] == action.strip()


@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 9),
    st.text("\n\r\t :-[]{}'\"#&*!|>?%\x00\x85\u2028aé", max_size=6),
)
def test_a_damaged_file_is_read_and_edited_or_named_as_unreadable(at, cut, noise):
    try:
        new = read(CLEAN[:at] + noise + CLEAN[at + cut :]).revised(
            {"lead": "Wen", "open_questions": ("Q",)}, None, NOW
        )
    except DossierError as error:
        assert error.code == "invalid_frontmatter" and "dossier.md, line " in error.message
    else:
        assert (new.fields.lead, new.fields.open_questions) == ("Wen", ("Q",))


def test_words_that_yaml_would_type_stay_words_and_a_lone_question_is_a_list():
    fields = read("---\nname: 1.10\nlead: No\nnext_action:\nopen_questions: Who?\n---").fields
    assert fields[:5] == ("1.10", "active", "No", "", ("Who?",))


def test_missing_and_invalid_values_read_toward_attention_and_are_written_down():
    document = read("---\nid: dos_1\nname: X\nstatus: paused\nimportance: medium\n---\n")
    assert (document.fields.status, document.fields.priority, len(document.notes)) == (
        "active",
        1,
        3,
    )
    assert document.revised({}, None, None).notes == []


def test_what_later_go_versions_write_is_recognised_and_kept():
    header = "---\nid: dos_1\nname: X\nstatus: delegated\npriority: medium\n---\n"
    text = header + "## Open Questions\n- Who?\n"
    document = read(text)
    assert (document.fields.status, document.fields.priority, document.notes) == ("waiting", 3, [])
    assert (
        document.revised({"lead": "Wen"}, None, None).content
        == text.replace("\n---", "\nlead: Wen\n---").encode()
    )
    changed = document.revised(
        {"importance": "high", "open_questions": ("Who?", "Why?")}, None, None
    )
    assert b"priority: max" in changed.content and changed.body.endswith("- Who?\n- Why?\n")


def test_an_ambiguous_stored_date_is_named_and_left_alone():
    document = read(CLEAN.replace('"2027-01-12"', "03/04/2027"))
    assert "line 17" in document.notes[0] and "ambiguous" in document.notes[0]
    assert b"03/04/2027" in document.revised({"lead": "Wen"}, None, NOW).content


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("# No header\n", "line 1: the file does not begin"),
        ("---\nname: X\n", "no closing"),
        ("---\nid: a\nname: a: b\n---\n", "line 3"),
        ("---\nname: a\nName: b\n---\n", "line 3: `name` is given twice"),
        ("---\na: &x [1]\nb: *x\n---\n", "line 3: YAML aliases"),
        ("---\na: " + "[" * 50_000 + "\n---\n", "nest"),
        ("---\na: " + "x" * 300_000 + "\n---\n", "256 KB"),
        ("---\nname: Café\n---\n".encode("cp1252"), "line 2: this is not UTF-8"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_named_with_its_line_and_cause(text, saying):
    with refused("invalid_frontmatter", saying):
        read(text)


def test_text_that_yaml_takes_for_a_comment_is_pointed_out():
    document = read(CLEAN.replace("a --- b", "Fix issue #42 today"))
    assert document.notes == [
        '"#42 today" in next_action is read as a comment; put the value in quotes to keep it'
    ]
