import threading
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model import people
from dossier_core.model.notices import code_of
from dossier_core.model.text import name_key
from dossier_core.service import listing, promoting, saving
from dossier_core.service.board import board
from dossier_core.service.facade import DossierService
from dossier_core.service.people import persons
from dossier_core.store import personal
from dossier_core.store.people import file_name
from tests.support import NOW, create, hand_edit, opened, refused, soon

CLEAN = """\
---
name: Maya Chen
aliases: [MC, May]
timezone: Asia/Tokyo
---
## Agenda
- Budget
- [x] Covered
- [ ] Offsite
"""


def write_page(home, content, name="maya-chen.md"):
    path = home / "_personal/people" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(errors="surrogateescape"))
    return path


def codes(result):
    return [code_of(warning) for warning in result.warnings]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff\r\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("name:", "Name:").replace("timezone", "Time zone"),
        CLEAN.replace("aliases: [MC, May]", "alias: MC, May"),
        CLEAN.replace("## Agenda", "## agenda:\n").replace("- ", "* "),
        CLEAN.replace("name: Maya Chen\n", ""),
    ],
)
def test_an_untidy_page_reads_as_the_clean_one_and_keeps_its_form(ctx, home, content):
    path = write_page(home, content)
    [page] = persons.pages(ctx)
    assert (page.name, page.aliases, page.timezone) == ("Maya Chen", ("MC", "May"), "Asia/Tokyo")
    assert page.agenda == ("Budget", "Offsite")
    edited = persons.edit_page(ctx, "maya chen", lambda body: body + "- Hiring\n")
    assert edited.agenda[-1] == "Hiring"
    assert set(content.encode().splitlines(True)) < set(path.read_bytes().splitlines(True))


def test_a_page_needs_no_frontmatter_and_may_have_any_file_name(ctx, home):
    path = write_page(home, "# Ana Ruiz\r\nLikes mornings.\r\n", name="Legal.MD")
    assert persons.add_person(ctx, "ana ruiz", timezone="madrid").data.path == path
    assert path.read_bytes() == (
        b"---\r\nname: Ana Ruiz\r\ntimezone: Europe/Madrid\r\n---\r\n"
        b"# Ana Ruiz\r\nLikes mornings.\r\n"
    )


@pytest.mark.parametrize("content", ["---\nname: [Maya\n---\n", "---\nname: Maya\n", "caf\udce9"])
def test_a_bad_page_is_named_costs_only_itself_and_is_never_written(ctx, home, content):
    path = write_page(home, content)
    before = path.read_bytes()
    persons.add_person(ctx, "Ana")
    listed = persons.list_people(ctx)
    assert [one.name for one in listed.data] == ["Ana"]
    assert str(path) in listed.warnings[0]
    with refused("invalid_frontmatter", "maya-chen.md"):
        persons.edit_page(ctx, "Maya Chen", lambda body: body + "More.\n")
    assert path.read_bytes() == before


def test_a_second_page_for_one_name_and_a_bad_time_zone_are_named(ctx, home):
    usual = write_page(home, CLEAN.replace("Asia/Tokyo", "Mars"))
    write_page(home, CLEAN, name="a copy.md")
    listed = persons.list_people(ctx)
    assert [one.path for one in listed.data] == [usual]
    assert "a copy.md is a second page" in listed.warnings[0]
    assert '"Mars" is no time zone' in listed.warnings[1]
    assert persons.local_time(ctx, "Maya Chen") is None


def test_any_name_gets_a_file_of_its_own_in_the_folder(ctx, home):
    names = ["../../x", ".", "José", "Jose", "A-B", "A B", "李雷", "🙂", "No", "é" * 200, "a: #b"]
    paths = [persons.add_person(ctx, name).data.path for name in names]
    assert {path.parent for path in paths} == {home / "_personal/people"}
    assert len({name_key(path.name) for path in paths}) == len(names)
    assert {page.name for page in persons.pages(ctx)} == set(names)


@given(st.text(min_size=1), st.text(min_size=1))
def test_names_share_a_file_only_if_they_are_the_same(one, other):
    same_file = name_key(file_name(one)) == name_key(file_name(other))
    assert same_file == (name_key(one) == name_key(other))


def test_case_spacing_and_unicode_form_give_the_same_file():
    assert file_name("Maya  CHEN") == "maya-chen.md"
    assert file_name("Zoë") == file_name("ZOE\u0308")


def test_a_page_renamed_by_hand_is_not_taken_for_its_former_owner(ctx, home):
    path = write_page(home, CLEAN.replace("Maya Chen", "Maya Lee"))
    assert persons.add_person(ctx, "Maya Chen").data.path != path
    assert [page.name for page in persons.pages(ctx)] == ["Maya Chen", "Maya Lee"]


def test_an_editor_that_saves_during_a_change_loses_nothing(ctx, home):
    path = write_page(home, CLEAN)

    def change(body):
        if "Budget" in body:
            hand_edit(path, "Budget", "Headcount")
        return body + "- Hiring\n"

    assert persons.edit_page(ctx, "Maya Chen", change).agenda == ("Headcount", "Offsite", "Hiring")


def test_writers_at_the_same_time_all_land(ctx):
    def add(number):
        persons.edit_page(ctx, "Ana", lambda body: f"{body}- Note {number}\n")

    threads = [threading.Thread(target=add, args=[number]) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert persons.page_of(ctx, "Ana").body.count("- Note") == 8


def test_a_name_resolves_by_alias_or_part_and_the_user_comes_last(ctx, home):
    (home / "config.yaml").write_text("schema_version: 3\nme: Sam Okafor\n")
    write_page(home, CLEAN)
    create(ctx, lead="Sam Reyes")
    create(ctx, name="Other", lead="Maya Lindqvist")
    typed = ["mc", "@May", "chen", "sam", "me", "okafor"]
    meant = ["Maya Chen"] * 3 + ["Sam Reyes"] + ["Sam Okafor"] * 2
    assert [persons.resolve_person(ctx, each) for each in typed] == meant
    with refused("ambiguous_target", "Maya Chen or Maya Lindqvist"):
        persons.resolve_person(ctx, "maya")
    with refused("not_found", "Did you mean Sam Reyes?"):
        persons.resolve_person(ctx, "Sam Ryees")
    with refused("not_found"):
        persons.resolve_person(ctx, " ")


@pytest.mark.parametrize("lead", ["maya", "Maya Chne", "mc", "M. Chen", "Chen, Maya", "mayachen"])
def test_a_lead_close_to_a_known_name_gets_a_warning_that_offers_it(ctx, home, lead):
    write_page(home, CLEAN)
    create(ctx)
    updated = saving.update(ctx, "pricing", {"lead": lead})
    assert codes(updated) == ["similar_name"]
    assert "Did you mean Maya Chen?" in updated.warnings[0]
    saving.update(ctx, "pricing", {"lead": ""})
    assert "similar_name" in codes(promoting.promote(ctx, "Office move", lead=lead))


@pytest.mark.parametrize("lead", ["maya chen", "Maya Lindqvist", "Tom", "Team 2", ""])
def test_a_known_or_plainly_different_lead_gets_no_warning(ctx, lead):
    for name in ("Maya Chen", "Tim", "Team 1"):
        persons.add_person(ctx, name)
    create(ctx, lead="Wen")
    assert codes(saving.update(ctx, "pricing", {"lead": lead})) == []


def test_someone_who_leads_nothing_is_on_the_board_and_an_alias_narrows_a_list(ctx, home):
    write_page(home, CLEAN)
    persons.add_person(ctx, "Ana")
    create(ctx, lead="maya chen")
    shown = [(lead.scope.title, lead.live) for lead in board(ctx).leads]
    assert shown == [("All", 1), ("Unassigned", 0), ("Ana", 0), ("Maya Chen", 1)]
    assert [row.slug for row in listing.list_dossiers(ctx, lead="mc").data] == ["pricing"]


@pytest.mark.parametrize(
    ("typed", "hours"),
    [("Asia/Tokyo", 9), ("asia/tokyo", 9), ("new york", -5), ("UTC+5:30", 5.5), ("gmt-3", -3)],
)
def test_local_time_follows_the_page(home, typed, hours):
    ctx = opened(home, clock=lambda: NOW)
    persons.add_person(ctx, "Ana", timezone=typed)
    there = persons.local_time(ctx, "Ana")
    assert (there, there.utcoffset()) == (NOW, timedelta(hours=hours))


@pytest.mark.parametrize("typed", ["Mars", "../x", "Europe/", "UTC+99"])
def test_what_is_no_time_zone_is_refused(ctx, typed):
    assert people.zone_of(typed) is None
    with refused("invalid_input", "no time zone"):
        persons.add_person(ctx, "Ana", timezone=typed)
    assert persons.pages(ctx) == []


def test_the_commands_add_and_list(cli):
    cli("person", "add", "Ana Ruiz", "--alias", "AR")
    cli("person", "add", "ana ruiz", "--alias", "ar", "--alias", "Nita", "--timezone", "madrid")
    assert (
        "already stands for Ana Ruiz" in cli("person", "add", "Bo", "--alias", "ar", code=1).stderr
    )
    [row] = cli.data("person", "ls")
    assert (row["name"], row["aliases"]) == ("Ana Ruiz", ["AR", "Nita"])
    assert "Europe/Madrid" in cli("person", "ls").stdout


async def test_a_watching_process_hears_of_commands_and_hand_edits(ctx, home, cli):
    service = DossierService(ctx)
    heard = []
    service.subscribe(heard.extend)
    service.watch()
    try:
        cli("person", "add", "Ana")
        await soon(lambda: personal.CHANGE in heard)
        heard.clear()
        (home / "_personal/inbox").mkdir()
        (home / "_personal/inbox/idea.md").write_text("An idea.\n")
        await soon(lambda: personal.CHANGE in heard)
    finally:
        await service.close()
