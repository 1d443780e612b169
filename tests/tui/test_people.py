"""Capturing, filing, and a person's page."""

import re
import shlex
import sys

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.service.people import asks, capturing, page_edits, persons
from dossier_tui.screens.inbox import file_dialog
from tests.support import create, state
from tests.tui.driver import running

MAYA = "Maya Chen"
TO_HER_PAGE = ("enter", "ctrl+g")


@pytest.fixture
def ctx(ctx):
    create(ctx, "Pricing", "## Situation\n\nDiscounts for resellers.\n", lead=MAYA)
    return ctx


def places(ctx):
    """Where the note is."""
    page = persons.page_of(ctx, MAYA)
    texts = {
        "topic": state(ctx, "pricing").distilled_state,
        "person": page.body if page else "",
        "inbox": str(capturing.inbox(ctx).data),
    }
    return [place for place, text in texts.items() if "[b]soon" in text]


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        (["enter"], "topic"),
        (["tab", "enter"], "person"),
        (["tab", "tab", "enter"], "inbox"),
        (["shift+tab", "enter", "m", "enter"], "person"),
    ],
)
async def test_a_note_goes_where_it_is_sent_and_is_taken_back(ctx, home, keys, place):
    async with running(home) as ui:
        await ui.press("enter", "ctrl+k")
        await ui.paste("Ask [b]soon", *keys)
        assert places(ctx) == [place]
        await ui.press("u")
        assert places(ctx) == []


async def test_a_note_survives_leaving_the_choice_of_its_place(ctx, home):
    async with running(home) as ui:
        await ui.press("ctrl+k")
        await ui.paste("Ask [b]soon", "tab", "enter", "escape", "ctrl+k")
        await ui.sees("Ask [b]soon")


async def test_a_secret_in_a_note_is_warned_of(ctx, home):
    async with running(home) as ui:
        await ui.press("ctrl+k")
        await ui.paste("db is postgres://app:" + "Xk29fjQ81mZp" + "@db.internal/app", "enter")
        await ui.sees("1 secret")


async def test_enter_files_an_item_under_the_likeliest_topic(ctx, home):
    create(ctx, "Audit")
    capturing.capture(ctx, "Reseller discounts [b]soon")
    (item,) = capturing.inbox(ctx).data
    async with running(home) as ui:
        await ui.press("enter")
        await ui.app.push_screen(await file_dialog(ui.app, item))
        await ui.press("enter")
        assert places(ctx) == ["topic"]
        await ui.press("u")
        assert places(ctx) == ["inbox"]


async def test_the_page_follows_changes_and_hides_private_notes(ctx, home):
    async with running(home) as ui:
        await ui.press(*TO_HER_PAGE)
        await ui.sees("Agenda", "Pricing")
        capturing.capture(ctx, "Offsite dates", person=MAYA)
        capturing.capture(ctx, "Her salary", person=MAYA, private=True)
        await ui.sees("Offsite dates", "Her salary")
        await ui.press("ctrl+l")
        assert "salary" not in ui.text and "Private notes" not in ui.text


async def test_an_ask_is_added_ticked_and_reopened_on_the_page(ctx, home):
    async with running(home) as ui:
        await ui.press(*TO_HER_PAGE, "A")
        await ui.paste("churn model by tue", "enter")
        await ui.sees("They owe", "☐ churn model")
        await ui.click("churn model")
        await ui.press("space")
        assert not asks.list_asks(ctx).data
        await ui.press("u")
        await ui.sees("☐ churn model")


async def test_a_person_is_added_and_given_aliases_and_a_time_zone(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "@")
        await ui.paste("Lena Ito", "enter", "r")
        await ui.paste("li, legal", "enter", "T")
        await ui.paste("Mars", "enter")
        await ui.sees("no time zone")
        await ui.press("ctrl+u")
        await ui.paste("Tokyo", "enter")
        await ui.sees("also li, legal", "in Asia/Tokyo")
        await ui.press("u", "u")
    page = persons.page_of(ctx, "Lena Ito")
    assert (page.aliases, page.timezone) == ((), "")


@pytest.mark.parametrize("typed", ["maya", "Mya Chen"])
async def test_the_lead_dialog_offers_a_close_name_before_a_new_one(ctx, home, typed):
    create(ctx, "Audit")
    async with running(home, topic="audit") as ui:
        await ui.press("l")
        await ui.paste(typed)
        await ui.sees(f"{typed} (new lead)")
        await ui.press("enter")
    assert state(ctx, "audit").frontmatter.lead == MAYA


async def test_the_editor_saves_the_page(ctx, home, monkeypatch):
    script = "import sys; open(sys.argv[1], 'a').write('\\nPrefers mornings.\\n')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    async with running(home) as ui:
        await ui.press(*TO_HER_PAGE, "e")
        await ui.sees("Working with them", "Prefers mornings.")
        await ui.press("u")
    assert "mornings" not in persons.page_of(ctx, MAYA).body


def drafted(ctx, old, new):
    persons.edit_page(ctx, MAYA, lambda body: body + "\nPrefers mornings.\n")
    draft = page_edits.start_draft(ctx, MAYA)
    draft.path.write_text(draft.original.replace(old, new))
    return draft


def test_a_write_made_during_an_edit_is_kept(ctx):
    draft = drafted(ctx, "mornings", "evenings")
    capturing.capture(ctx, "Offsite dates", person=MAYA)
    assert page_edits.kept_draft(ctx, MAYA) == draft
    result = page_edits.save_draft(ctx, MAYA, draft)
    assert "Offsite dates" in result.data.after and "evenings" in result.data.after
    assert "mornings" not in result.data.after
    assert not result.warnings and not draft.path.exists()


def test_both_sides_of_a_clash_are_kept_with_a_warning(ctx):
    draft = drafted(ctx, "mornings", "evenings")
    persons.edit_page(ctx, MAYA, lambda body: body.replace("mornings", "Fridays"))
    result = page_edits.save_draft(ctx, MAYA, draft)
    assert "Fridays" in result.data.after and "evenings" in result.data.after
    assert "both versions" in result.warnings[0]


def test_an_emptied_draft_leaves_the_page_alone(ctx):
    draft = drafted(ctx, "", "")
    draft.path.write_text("")
    with pytest.raises(DossierError, match="empty"):
        page_edits.save_draft(ctx, MAYA, draft)
    assert "mornings" in persons.page_of(ctx, MAYA).body


async def test_the_at_sign_finds_a_person_from_the_landing_screen(ctx, home):
    async with running(home) as ui:
        await ui.press("@")
        await ui.paste("Ana Ruiz", "enter")
        await ui.sees("Added Ana Ruiz")


@pytest.mark.parametrize("to_report", [["ctrl+o"], ["ctrl+y", "Y"]], ids=["brief", "digest"])
async def test_a_day_to_count_from_is_read_back_while_it_is_typed(ctx, home, to_report):
    async with running(home) as ui:
        await ui.press(*to_report, "t")
        await ui.paste("3 Mar")
        await ui.until(lambda: re.search(r"Since \w+ 03/03/\d+", ui.text))
        await ui.type("zz")
        await ui.sees("Not a date yet")
