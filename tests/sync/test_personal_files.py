import shutil

import pytest

from dossier_core.model import sections
from dossier_core.service import context_files, meeting, renaming_leads, snoozing
from dossier_core.service.people import capturing, page_edits, persons
from dossier_core.service.syncing import holdings
from dossier_core.store import git, meetings, notes, people, snoozes
from tests.support import body_of, create, hand_edit
from tests.sync.machines import git as run_git
from tests.sync.machines import remote_paths, remote_tip, settle

PAGE = "_personal/people/priya-sample.md"


def page(machine, name="Priya Sample"):
    return people.read_all(machine.ctx.store).page_of(name)


def add_line(machine, text, heading="Working with them"):
    edit = sections.SectionEdit(heading, text)
    persons.edit_page(machine.ctx, "Priya Sample", lambda body: sections.apply(body, [edit]))


def waiting(machine):
    return {item.text: item.id for item in capturing.inbox(machine.ctx).data}


@pytest.fixture
def with_page(pair):
    persons.add_person(pair[0].ctx, "Priya Sample", aliases=["PS", "Pri"], timezone="Europe/Berlin")
    add_line(pair[0], "- Prefers mornings")
    settle(*pair)
    return pair


def test_a_page_merges_by_entry_and_by_key(with_page, url):
    laptop, desktop = with_page
    add_line(laptop, "- Likes diagrams")
    page_edits.change_aliases(laptop.ctx, "Priya Sample", shown=["Pri"], wanted=["Boss"])
    add_line(desktop, "- Away in May")
    persons.add_person(desktop.ctx, "Priya Sample", aliases=["Chief"], timezone="Asia/Tokyo")
    assert not settle(laptop, desktop)
    merged = page(laptop)
    assert set(merged.aliases) == {"PS", "Boss", "Chief"}
    assert merged.timezone == "Asia/Tokyo"
    assert merged.body.count("- Likes diagrams\n") == merged.body.count("- Away in May\n") == 1
    assert (laptop.home / PAGE).read_bytes() == (desktop.home / PAGE).read_bytes()
    tip = remote_tip(url)
    settle(laptop, desktop)
    assert remote_tip(url) == tip


def test_a_clash_on_a_page_keeps_both_and_says_where(with_page):
    laptop, desktop = with_page
    for machine, time, zone in ((laptop, "evenings", "Tokyo"), (desktop, "noon", "Lima")):
        hand_edit(machine.home / PAGE, "mornings", time)
        hand_edit(machine.home / PAGE, "Europe/Berlin", zone)
    [warning] = settle(laptop, desktop)
    assert "Priya Sample" in warning and "both versions" in warning
    for machine in with_page:
        text = (machine.home / PAGE).read_text()
        assert all(text.count(word) == 1 for word in ("evenings", "noon", "Tokyo", "Lima"))


def test_a_page_saved_on_windows_merges_like_any_other(with_page):
    laptop, desktop = with_page
    path = laptop.home / PAGE
    typed = path.read_bytes() + b"- Likes diagrams\n"
    path.write_bytes(b"\xef\xbb\xbf" + typed.replace(b"\n", b"\r\n"))
    add_line(desktop, "- Away in May")
    assert not settle(laptop, desktop)
    for line in ("- Prefers mornings\n", "- Likes diagrams\n", "- Away in May\n"):
        assert page(laptop).body.count(line) == page(desktop).body.count(line) == 1


def test_a_page_begun_on_both_machines_becomes_one(pair):
    for machine, line in zip(pair, ("- Likes diagrams", "- Away in May"), strict=True):
        persons.add_person(machine.ctx, "Priya Sample")
        add_line(machine, line)
    assert not settle(*pair)
    body = page(pair[0]).body
    assert "diagrams" in body and "May" in body and body.count("## Agenda") == 1


def test_a_page_that_cannot_be_read_is_kept_beside_the_other(with_page):
    laptop, desktop = with_page
    add_line(laptop, "- Likes diagrams")
    (desktop.home / PAGE).write_text("---\nname: [\n---\nHalf typed\n")
    settle(laptop, desktop)
    assert "diagrams" in page(desktop).body
    [unread] = people.read_all(desktop.ctx.store).unread
    assert "Half typed" in unread.path.read_text()


def test_a_renamed_person_has_one_page_everywhere(with_page):
    laptop, desktop = with_page
    renaming_leads.rename_lead(laptop.ctx, "Priya Sample", "Priya Example")
    settle(laptop, desktop)
    for machine in with_page:
        assert [each.name for each in people.read_all(machine.ctx.store).pages] == ["Priya Example"]


def test_a_removed_page_returns_if_it_was_edited_elsewhere(with_page):
    laptop, desktop = with_page
    (laptop.home / PAGE).unlink()
    add_line(desktop, "- Away in May")
    settle(laptop, desktop)
    assert "Away in May" in page(laptop).body


def test_what_was_filed_dropped_or_removed_stays_so(pair):
    laptop, desktop = pair
    create(laptop.ctx)
    for text in ("File me", "Drop me", "Remove me", "Leave me"):
        capturing.capture(laptop.ctx, text)
    settle(*pair)
    ids = waiting(desktop)
    capturing.file_item(desktop.ctx, ids["File me"], topic="pricing")
    capturing.drop_item(laptop.ctx, ids["File me"])
    capturing.drop_item(laptop.ctx, ids["Drop me"])
    hand_edit(desktop.home / f"_personal/inbox/{ids['Drop me']}.md", "Drop me", "Drop me now")
    (laptop.home / f"_personal/inbox/{ids['Remove me']}.md").unlink()
    assert not settle(*pair)
    for machine in pair:
        states = {note.text: note.state for note in notes.read_all(machine.ctx.store).readable}
        assert states == {"File me": "filed", "Drop me now": "dropped", "Leave me": ""}
    assert body_of(desktop.ctx).count("File me") == 1
    [kept] = (desktop.home / ".local/removed").iterdir()
    assert "Remove me" in kept.read_text()


@pytest.mark.parametrize("folder", ["_personal/inbox", "_personal"])
def test_a_folder_removed_by_hand_deletes_nothing_even_once_it_is_used_again(pair, folder):
    laptop, _ = pair
    capturing.capture(laptop.ctx, "First")
    settle(*pair)
    shutil.rmtree(laptop.home / folder)
    capturing.capture(laptop.ctx, "Second")
    settle(*pair)
    for machine in pair:
        assert set(waiting(machine)) == {"First", "Second"}


def test_meetings_held_on_either_machine_are_known_on_both(pair):
    laptop, desktop = pair
    for machine, name in ((laptop, "Priya Sample"), (desktop, "Tom Sample")):
        persons.add_person(machine.ctx, name)
        meeting.mark_met(machine.ctx, name)
    settle(*pair)
    for machine in pair:
        assert set(meetings.latest(machine.ctx.store)) == {"priya sample", "tom sample"}


def test_a_guide_travels_only_once_it_is_the_users_own(pair, url, monkeypatch):
    laptop, desktop = pair
    with monkeypatch.context() as older_release:
        older_release.setattr(context_files, "_bundled_text", lambda name: f"An older {name}\n")
        context_files.refresh(laptop.ctx)
    context_files.refresh(desktop.ctx)
    bundled = context_files.text_of(desktop.ctx, "guide.md")
    assert not settle(*pair)
    assert not [path for path in remote_paths(url) if path.startswith("personal/")]
    (laptop.home / "context/guide.md").write_text("My guide\n")
    assert not settle(*pair)
    assert context_files.text_of(desktop.ctx, "guide.md") == "My guide\n"
    (laptop.home / "context/guide.md").unlink()
    settle(*pair)
    assert (desktop.home / "context/guide.md").read_text() == bundled


def test_ones_own_ignore_rules_are_joined_and_dossiers_block_stays(pair):
    for machine, rule in zip(pair, ("*.bak\n", "!config.yaml\n"), strict=True):
        with open(machine.home / ".gitignore", "a") as file:
            file.write(rule)
    settle(*pair)
    for machine in pair:
        assert git.own_rules(machine.home) == b"*.bak\n!config.yaml\n"
        assert git.ignores_what_is_local(machine.home)
        assert (machine.home / ".gitignore").read_text().endswith("# Dossier: end\n")


def test_snoozes_made_apart_reach_both_machines(pair):
    laptop, desktop = pair
    create(laptop.ctx, "Audit", body="## Findings\n- Audit.\n")
    create(laptop.ctx, "Deck", body="## Findings\n- Deck.\n")
    snoozing.snooze(laptop.ctx, ["audit"], "2099-01-01")
    settle(laptop, desktop)
    snoozing.snooze(desktop.ctx, ["audit"], "off")
    [deck] = snoozing.snooze(laptop.ctx, ["deck"], "2099-01-01").data
    assert not settle(laptop, desktop)
    for machine in pair:
        assert snoozes.current(machine.ctx.store) == {deck.id: deck.until}


def die_after_taking_pages(machine):
    def die(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(holdings, "survey", die)
        machine.sync()


def test_a_line_that_came_in_a_round_that_died_can_be_edited(with_page):
    laptop, desktop = with_page
    add_line(laptop, "- Away in May")
    laptop.sync()
    die_after_taking_pages(desktop)
    persons.edit_page(desktop.ctx, "Priya Sample", lambda body: body.replace("May", "June"))
    settle(desktop, laptop)
    assert "Away in June" in page(laptop).body
    assert "Away in May" not in page(laptop).body


def test_a_line_that_came_in_a_round_that_died_outlives_a_remote_set_back(with_page, url):
    laptop, desktop = with_page
    earlier = remote_tip(url)
    add_line(laptop, "- Away in May")
    laptop.sync()
    die_after_taking_pages(desktop)
    run_git(url, "update-ref", "refs/heads/dossier", earlier)
    desktop.sync()
    assert "Away in May" in page(desktop).body
