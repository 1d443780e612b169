import json
import random
from datetime import date

import pytest

from dossier_core.service.importing import note
from dossier_core.store.document import first_version
from dossier_core.store.yamltext import YamlText
from tests.documents import SCAN, pdf, printed
from tests.importing import outcomes, run, slugs, topic, write
from tests.support import NOW, refused

PICTURE = b"\x89PNG\r\n\x1a\n\0\0"


def read(text, name="a.md", folders=()):
    return note.read(text, name, folders, date(2026, 3, 1))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("status: Done", {"status": "resolved"}),
        ("Status: ✅ Completed", {"status": "resolved"}),
        ('status:\n  - "[[On hold]]"', {"status": "waiting"}),
        ("state: Won't Do", {"status": "archived"}),
        ("done: true", {"status": "resolved"}),
        ("done: false", {"status": "active"}),
        ("assignee: @ann", {"lead": "ann"}),
        ("assignee: [@ann, @bo]", {"lead": "ann"}),
        ("assignee:\n  - @ann\n  - @bo", {"lead": "ann"}),
        ("Assigned To: [[People/Ann Sample]]", {"lead": "Ann Sample"}),
        ("owner: Unassigned", {"lead": ""}),
        ("dueDate: 2026-04-05T10:00:00Z", {"due_date": "2026-04-05"}),
        ("deadline: Sunday, April 5, 2026 3:00 PM", {"due_date": "2026-04-05"}),
        ("due: [[2026-04-05]]", {"due_date": "2026-04-05"}),
        ("priority: P1 - Urgent", {"priority": 1}),
        ("priority: High", {"priority": 2}),
        ("priority: high\nurgency: high", {"priority": 1}),
        ("title: Fix issue #42", {"name": "Fix issue #42"}),
        ("title: Plan: part 2", {"name": "Plan: part 2"}),
        ("title: {{title}}", {"name": "a"}),
    ],
)
def test_fields_are_read_as_people_spell_them(line, expected):
    found = read(f"---\n{line}\n---\nText\n")
    assert {key: getattr(found.state.fields, key) for key in expected} == expected
    assert not found.warnings


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("---\ntitle: Front\n---\n# Heading\n", "Front"),
        ("\n# Heading\n", "Heading"),
        ("Heading\n===\n", "Heading"),
        ("## Notes\n", "2026-03-04"),
        ("Text\n\n# Later\n", "2026-03-04"),
    ],
)
def test_a_title_is_the_frontmatters_or_an_opening_heading_or_the_files_name(text, name):
    assert read(text, "2026-03-04.md").state.fields.name == name


@pytest.mark.parametrize("person", ["name: Ann\n  team: Web", "- name: Ann\n    team: Web"])
def test_an_owner_with_details_leads_by_name_and_the_details_are_kept(person):
    found = read(f"---\nowner:\n  {person}\n---\nText\n")
    assert found.state.fields.lead == "Ann"
    assert "team: Web" in found.properties["owner"].text


def test_a_bad_line_costs_only_itself_and_other_properties_are_kept(ctx, tmp_path):
    header = (
        "title: Fix login\nid: T-1\ncreated: {{date}}\nstray words\nrating: 7\nstatus: Simmering\n"
        "due: 01/02/2026\nassignee: ['@ann', '@bo']\nlabels: [web]\ntags: #auth #web\nalias: SSO"
    )
    vault = write(tmp_path / "v", {"acme/task-1.md": f"---\n{header}\n---\nText\n"})
    result = run(ctx, vault)
    made = topic(ctx, "fix-login")
    assert (made.fields.lead, made.body, made.notes) == ("ann", "Text\n", [])
    kept = {
        "original_id": "T-1",
        "created": "{{date}}",
        "original_status": "Simmering",
        "due": "01/02/2026",
        "assignee": ["@ann", "@bo"],
        "tags": ["auth", "web", "acme"],
        "aliases": ["SSO"],
    }
    assert {key: made.header.values[key] for key in kept} == kept
    assert "rating: 7\n" in made.header.text
    for said in ("stray words", "Simmering", "ambiguous"):
        assert said in " ".join(result.warnings)


def test_questions_and_the_next_action_are_read_from_their_sections():
    found = read("# A\n\n## Open Questions\n- Who pays?\n- When?\n\n## Next action\nCall Ann\n")
    assert found.state.fields.open_questions == ("Who pays?", "When?")
    assert (found.state.fields.next_action, found.state.body) == ("Call Ann", "# A\n\n")
    longer = "# A\nStatus: Blocked\n\n## Next steps\n- [x] Draft\n- [ ] Send\n- [ ] Sign\n"
    state = read(longer).state
    assert (state.fields.next_action, state.fields.status) == ("Send", "blocked")
    assert state.body == longer


def test_any_frontmatter_gives_a_topic_that_opens(tmp_path):
    pieces = [
        "id",
        "name",
        "original_id",
        "tags",
        "a b",
        '"q"',
        ": ",
        ":",
        "\n",
        "\n",
        "\n  ",
        "- ",
    ]
    pieces += ["[", "]", "{", "}", "#", "@", "'", "*x", "&x ", "|", "? ", "\t", "é", "\x07", "%"]
    chance = random.Random(1)
    for _ in range(1500):
        header = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        found = read(f"---\ntitle: T\n{header}\n---\nText\n")
        first = first_version("dos_1", "t", found.state.fields, found.state.body, NOW, tmp_path)
        more = "".join(each.text for each in found.properties.values())
        made = first.with_header(YamlText(first.header.text + more))
        assert (made.id, made.state) == ("dos_1", found.state), header


def test_attachments_are_archived_or_named_and_templates_skipped(ctx, tmp_path):
    write(tmp_path, {"key.pem": "outside"})
    links = "![[map.png|300]] [terms](../files/the%20terms.pdf) [[gone.pdf]] [k](../../key.pem)"
    files = {
        ".obsidian/templates.json": '{"folder": "Forms"}',
        "Forms/Daily.md": "{{date}}",
        "notes/Trip.md": f"{links} `![[code.png]]` [[Node.js]] [site](https://a.test/b.pdf)",
        "notes/Node.js.md": "Runtime",
        "files/map.png": PICTURE,
        "files/the terms.pdf": pdf(printed("Net thirty days")),
        "files/unused.png": PICTURE,
    }
    vault = write(tmp_path / "v", files)
    result = run(ctx, vault)
    assert {row.path.name: row.outcome for row in result.data} == {
        "Daily.md": "skipped",
        "Trip.md": "imported",
        "Node.js.md": "imported",
        "map.png": "attached",
        "the terms.pdf": "attached",
        "unused.png": "skipped",
    }
    [warning] = result.warnings
    assert warning.endswith("gone.pdf (not found); ../../key.pem (hidden, or outside the folder).")
    archive = ctx.store.locate("trip").archive
    stored = {each.title: archive.find(each.id) for each in archive.all()[0]}
    assert stored["map.png"].original().read_bytes() == PICTURE
    assert "Net thirty days" in stored["the terms.pdf"].text()
    assert set(outcomes(ctx, vault).values()) == {"already there", "skipped"}
    write(vault, {"files/gone.pdf": pdf(printed("Found"))})
    again = outcomes(ctx, vault)
    assert (again["Trip.md"], again["gone.pdf"]) == ("updated", "attached")


def test_a_document_is_a_topic_that_cites_each_of_its_versions(ctx, tmp_path):
    folder = write(tmp_path / "d", {"Offer.pdf": pdf(printed("First")), "scan.pdf": pdf(SCAN)})
    assert outcomes(ctx, folder) == {"Offer.pdf": "imported", "scan.pdf": "skipped"}
    assert outcomes(ctx, folder)["Offer.pdf"] == "already there"
    write(folder, {"Offer.pdf": pdf(printed("Second"))})
    assert outcomes(ctx, folder)["Offer.pdf"] == "updated"
    assert topic(ctx, "offer").body.count("[src:art_") == 2
    with refused("invalid_input", "is a scan"):
        run(ctx, folder / "scan.pdf")
    assert slugs(ctx) == ["offer"]


@pytest.mark.parametrize("pattern", ["old", "old/", "old/*", "**/old/**", "b.md", "*B.MD", "x/old"])
def test_exclude_takes_a_name_a_folder_or_a_glob(ctx, tmp_path, pattern):
    vault = write(tmp_path / "v", {"a.md": "A", "x/old/b.md": "B"})
    assert outcomes(ctx, vault, exclude=[pattern]) == {"a.md": "imported", "b.md": "skipped"}


def test_the_command_ends_with_a_summary_and_a_dry_run_writes_nothing(cli, home, tmp_path):
    vault = write(tmp_path / "v", {f"n{number}.md": f"Note {number}" for number in range(6)})
    assert cli("import", str(vault), "--dry-run").stdout.startswith("Would make 6 topics")
    assert not home.exists()
    said = cli("import", str(vault), "--exclude", "n5.md").stdout
    assert said == "Made 5 topics: n0, n1, n2 and 2 more\nSkipped 1 file (excluded): n5.md\n"
    rows = json.loads(cli("import", str(vault), "--json").stdout)["data"]
    assert [row["outcome"] for row in rows] == [*["already there"] * 5, "imported"]


NOTION_ID = "0123456789abcdef" * 2
NOTION_PAGE = """# Launch plan

Created: March 4, 2026 10:12 AM
Needs sign-off (legal)?: Yes
Assign: Sam Sample, Maya Sample
🚦 Status: Done
Priority:
Due: January 10, 2027 → January 12, 2027 3:00 PM (GMT+1)
Tags: Marketing, Q1 launch

We ship.
"""


def test_a_notion_page_gives_its_properties_and_its_folders_without_ids():
    found = read(NOTION_PAGE, f"Launch plan {NOTION_ID}.md", [f"Projects {NOTION_ID}"])
    fields = found.state.fields
    assert (fields.lead, fields.status, fields.due_date) == ("Sam Sample", "resolved", "2027-01-12")
    assert found.properties["tags"].value == ["Marketing", "Q1 launch", "Projects"]
    assert found.state.body == NOTION_PAGE
    assert not found.warnings


def test_only_a_line_of_tags_gives_tags():
    text = "#team/web #งานด่วน\nStatus:: Done\n\nAsk in #launch.\n#412\n```\n#endif\n```\n#later\n"
    found = read(text)
    assert found.properties["tags"].value == ["team/web", "งานด่วน", "later"]
    assert found.state.fields.status == "resolved"


def test_a_status_in_the_text_that_is_not_understood_is_named():
    (warning,) = read("# Lease\n\nStatus: Erledigt\n").warnings
    assert '"Erledigt" is not a known status' in warning
    assert not read("---\nstatus: done\n---\nStatus: all signed\n").warnings


def test_a_list_under_an_opening_sentence_sets_no_field():
    assert read("The other team's project:\n- Status: Done\n").state.fields.status == "active"
