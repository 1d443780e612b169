"""`u` takes back the last thing done or says why not, and never reaches past it."""

from tests.support import create, save, state
from tests.tui.driver import running


def status_of(ctx, slug="pricing"):
    return state(ctx, slug).frontmatter.status


async def test_undoing_a_creation_archives_it_and_only_the_next_undo_goes_further(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("sblo", "enter")
        await ui.type("cOops", "enter")
        await ui.sees("Oops: Created · u undoes it")
        await ui.press("u")
        await ui.sees("Oops: Undone, so it is archived")
        assert (status_of(ctx, "oops"), status_of(ctx)) == ("archived", "blocked")
        await ui.press("u")
        await ui.sees("Pricing: Undone: Saved status")
    assert status_of(ctx) == "active"


async def test_a_source_cannot_be_undone_however_often_one_asks(ctx, home, tmp_path):
    create(ctx)
    (tmp_path / "n.txt").write_text("A note.")
    async with running(home) as ui:
        await ui.press("enter", "enter")
        await ui.type("sblo", "enter", "a")
        ui.app.screen.query_one("Input").value = str(tmp_path / "n.txt")
        await ui.press("enter", "u", "u")
        await ui.sees("Pricing: Added the source. That cannot be undone.")
    assert status_of(ctx) == "blocked"


async def test_an_undo_that_would_overwrite_someone_is_refused_without_a_conflict(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("sblo", "enter")
        await ui.type("nMine", "enter")
        save(ctx, fields={"next_action": "Theirs"})
        await ui.press("u", "u")
        await ui.sees("Someone has changed next action since.")
    after = state(ctx)
    assert (after.frontmatter.next_action, after.frontmatter.status) == ("Theirs", "blocked")
    assert not after.conflicts


async def test_undo_stops_at_an_edit_that_became_a_conflict_and_at_its_settlement(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("sblo", "enter", "n")
        save(ctx, fields={"next_action": "Theirs"})
        await ui.type("Mine", "enter", "u")
        await ui.sees("Your edit became a conflict. That cannot be undone.")
        await ui.press("x", "b", "enter", "u")
        await ui.sees("Settled the conflict. That cannot be undone.")
    assert status_of(ctx) == "blocked"


async def test_renaming_a_lead_is_undone_unless_it_joined_two(ctx, home):
    create(ctx, lead="Ann")
    create(ctx, "Hiring", lead="Bob")
    async with running(home) as ui:
        await ui.type("ann", "enter")
        await ui.type("LAnna", "enter", "u")
        await ui.sees("Undone: Renamed Ann", "Dossier › Ann ", "Pricing")
        assert state(ctx).frontmatter.lead == "Ann"
        await ui.type("LBob", "enter", "u")
        await ui.sees("Other topics have Bob or Ann as lead too.")
    assert state(ctx, "hiring").frontmatter.lead == "Bob"


async def test_an_undo_waits_for_the_change_that_is_under_way(ctx, home):
    create(ctx, lead="Ann")
    async with running(home) as ui:
        await ui.type("ann", "ctrl+o")
        await ui.type("sblo", "enter")
        ui.app.screen.action_met()
        ui.app.screen.action_undo()
        await ui.sees("Undone: Marked Ann as met")
    assert status_of(ctx) == "blocked"


async def test_a_message_names_its_topic_and_goes_when_that_is_left(ctx, home):
    create(ctx, "Alpha", importance="high", lead="Ann")
    create(ctx, "Beta", urgency="high", lead="Ann")
    async with running(home) as ui:
        await ui.type("ann", "enter")
        await ui.type("nCall", "enter", "enter")
        assert "Alpha: Saved next action · u undoes it" in ui.text
        await ui.press("escape", "j")
        assert "Saved next action" not in ui.text
        await ui.type("lBob", "enter")  # takes the row from under the cursor
        await ui.sees("1 live", "Beta: Saved lead")
        await ui.press("escape")
        assert "Saved lead" not in ui.text
