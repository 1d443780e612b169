"""Notes, the inbox, and the ways back."""

import itertools
import shutil
from datetime import timedelta
from functools import partial

import pytest

from dossier_core.service import merging
from dossier_core.service.people import capturing, persons
from dossier_core.service.people.capturing import capture, file_item, private_notes
from tests.support import NOW, append, body_of, create, hand_edit, opened, refused, state
from tests.survival.faults import BUG, DONE, FAULTS, run_with_fault

PLACES = [{"topic": "pricing"}, {"person": "maya"}]
PASTED = "Wen said:\n\n## Not a section\n```\nunclosed [b]fence"


@pytest.fixture(autouse=True)
def pricing(ctx):
    return create(ctx, lead="Maya Chen")


def waiting(ctx):
    return [item.text for item in capturing.inbox(ctx).data]


def filed_text(ctx):
    return body_of(ctx) + "".join(page.body for page in persons.pages(ctx))


def test_a_note_goes_to_a_topic_an_agenda_or_the_inbox(home):
    ctx = opened(home, lambda: NOW)
    assert capture(ctx, "Ask finance", topic="pricing").data.describe() == "Noted in Pricing"
    assert "## Notes\n- [2026-12-25] Ask finance" in body_of(ctx)
    assert capture(ctx, "Her offsite", person="maya").data.person == "Maya Chen"
    assert persons.page_of(ctx, "Maya Chen").agenda == ("Her offsite",)
    capture(ctx, "Book a room")
    assert waiting(ctx) == ["Book a room"]


@pytest.mark.parametrize(
    ("code", "text", "place"),
    [
        ("invalid_input", " \n", {}),
        ("invalid_input", "a\0b", {}),
        ("invalid_input", "Both", {"topic": "pricing", "person": "maya"}),
        ("not_found", "Lost", {"topic": "nothing", "private": True}),
        ("not_found", "Lost", {"person": "Zed"}),
    ],
)
def test_a_bad_note_is_refused_and_writes_nothing(ctx, home, code, text, place):
    with refused(code):
        capture(ctx, text, **place)
    assert not list(home.glob("_personal/*/*.md"))


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("place", [{}, *PLACES])
def test_any_capture_can_be_taken_back(ctx, place, private):
    captured = capture(ctx, PASTED, private=private, **place).data
    append(ctx, "- Meanwhile.")
    capturing.take_back(ctx, captured)
    assert "Wen" not in filed_text(ctx)
    assert "Meanwhile." in body_of(ctx)
    assert (waiting(ctx), private_notes(ctx)) == ([], [])


def test_taking_back_a_repeated_agenda_item_keeps_the_first(ctx):
    capture(ctx, "Her offsite", person="maya")
    capturing.take_back(ctx, capture(ctx, "Her offsite", person="maya").data)
    assert persons.page_of(ctx, "Maya Chen").agenda == ("Her offsite",)


def test_an_item_is_filed_under_its_own_day_and_its_file_stays(home):
    item = capture(opened(home, lambda: NOW), "Ask finance").data
    later = opened(home, lambda: NOW + timedelta(days=3))
    file_item(later, item.id[:4], topic="pricing")
    assert "- [2026-12-25] Ask finance" in body_of(later)
    assert "state: filed" in (home / f"_personal/inbox/{item.id}.md").read_text()
    assert waiting(later) == []
    with refused("invalid_input", "already filed"):
        file_item(later, item.id, person="maya")


@pytest.mark.parametrize("text", ["One line", PASTED])
@pytest.mark.parametrize("place", PLACES)
def test_filing_and_dropping_can_be_reversed(ctx, place, text):
    item = capture(ctx, text).data
    filed = file_item(ctx, item.id, **place).data
    assert text[:8] in filed_text(ctx)
    assert not capturing.take_back(ctx, filed).warnings
    assert text[:8] not in filed_text(ctx)
    assert "fence" not in filed_text(ctx)
    capturing.drop_item(ctx, item.id)
    assert waiting(ctx) == []
    capturing.restore_item(ctx, item.id)
    assert waiting(ctx) == [text]


def test_restoring_leaves_a_copy_that_was_edited_since(ctx, home):
    item = capture(ctx, "Ask finance").data
    file_item(ctx, item.id, topic="pricing")
    hand_edit(home / "pricing/dossier.md", "Ask finance", "Ask finance\n  - They agreed")
    [warning] = capturing.restore_item(ctx, item.id).warnings
    assert "that copy stays" in warning
    assert "Ask finance\n  - They agreed" in body_of(ctx)


def test_the_likeliest_live_topic_is_offered(ctx):
    create(ctx, "Hiring", "# Hiring\nTwo backend interviews a week.\n")
    create(ctx, "Old panel", "# Old panel\nBackend interviews panel.\n", status="archived")
    item = capture(ctx, "move the backend interview").data
    assert [found.slug for found in capturing.likeliest_topics(ctx, item.id)] == ["hiring"]
    assert capturing.likeliest_topics(ctx, capture(ctx, "???").data.id) == []


@pytest.mark.parametrize(
    "content",
    [
        b"Call Wen",
        b"\xef\xbb\xbfCall Wen\r\n\r\n",
        b"\r\n---\r\nCreated: 2026/12/20 # mine\r\n---\r\n\r\nCall Wen\r\n",
    ],
)
def test_a_file_made_by_hand_is_an_item(ctx, content):
    path = ctx.store.place("_personal/inbox") / "call wen.MD"
    path.write_bytes(content)
    [item] = capturing.inbox(ctx).data
    assert (item.id, item.text) == ("call wen", "Call Wen")
    file_item(ctx, item.id, topic="pricing")
    assert f"- [{item.day}] Call Wen" in body_of(ctx)
    assert waiting(ctx) == []
    assert (b"# mine" in content) == (b"# mine" in path.read_bytes())


def test_an_unreadable_file_is_named_and_costs_only_itself(ctx, home):
    capture(ctx, "Fine")
    (home / "_personal/inbox/odd.md").write_text("---\nstate: gone\n---\nText\n")
    result = capturing.inbox(ctx)
    assert [item.text for item in result.data] == ["Fine"]
    assert "odd.md, line 2: state must be" in result.warnings[0]


def test_a_private_item_stays_private_when_filed_and_follows_merges(ctx, home):
    create(ctx, "Packaging", "# Packaging\n", lead="Maya Chen")
    item = capture(ctx, "Her pay", private=True).data
    assert [each.private for each in capturing.inbox(ctx).data] == [True]
    file_item(ctx, item.id, topic="pricing")
    assert "Her pay" not in body_of(ctx)
    merging.merge(ctx, "pricing", "packaging", "both")
    assert [note.text for note in private_notes(ctx, topic="packaging")] == ["Her pay"]
    assert waiting(ctx) == []


def test_an_item_marked_private_by_hand_is_filed_privately(ctx, home):
    item = capture(ctx, "Her pay").data
    hand_edit(home / f"_personal/inbox/{item.id}.md", "created:", "Private: yes\ncreated:")
    file_item(ctx, item.id, person="maya")
    assert "Her pay" not in filed_text(ctx)
    assert [note.text for note in private_notes(ctx, person="Maya Chen")] == ["Her pay"]


def test_a_private_note_whose_topic_is_gone_waits_in_the_inbox(ctx):
    capture(ctx, "Her pay", topic="pricing", private=True)
    shutil.rmtree(state(ctx).path)
    assert waiting(ctx) == ["Her pay"]


def file_in(home, item_id, place):
    file_item(opened(home), item_id, **place)


def restore_in(home, item_id, _place):
    capturing.restore_item(opened(home), item_id)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("operation", [file_in, restore_in])
def test_an_interrupted_item_is_in_exactly_one_place(ctx, home, tmp_path, operation, place, fault):
    item = capture(ctx, "Ask finance").data
    if operation is restore_in:
        file_item(ctx, item.id, **place)
    for nth in itertools.count(1):
        copy = shutil.copytree(home, tmp_path / f"copy-{nth}")
        outcome = run_with_fault(partial(operation, copy, item.id, place), fault, nth)
        assert outcome != BUG
        after = opened(copy)
        assert len(waiting(after)) + filed_text(after).count("Ask finance") == 1
        if waiting(after):
            file_item(after, item.id, **place)
        assert (waiting(after), filed_text(after).count("Ask finance")) == ([], 1)
        after.store.catalog.close()
        if outcome == DONE:
            break
    assert nth > 5
