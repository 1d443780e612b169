import pytest
from rich.color import ColorType

from dossier_core.model.leads import Scope
from dossier_core.model.sections import SectionEdit
from dossier_core.service import briefing, conflicts
from dossier_core.service.meeting import mark_met
from dossier_core.store import config
from dossier_tui.palette import DARK
from tests.support import BODY, conflict_from, create, save
from tests.tui.driver import running


def segments(ui):
    return [segment for strip in ui.app.screen._compositor.render_strips() for segment in strip]


def style_of(ui, text):
    return next(segment.style for segment in segments(ui) if text in segment.text)


def painted(ui, part):
    colours = [getattr(segment.style, part) for segment in segments(ui) if segment.style]
    return {colour for colour in colours if colour and not colour.is_default}


async def test_no_color_paints_nothing_and_the_cursor_still_shows(ctx, home, monkeypatch):
    create(ctx)
    create(ctx, "Hiring")
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(home) as ui:
        await ui.press("enter")
        assert style_of(ui, "Pricing").reverse and not style_of(ui, "Hiring").reverse
        for key in ("j", "p", "escape", "enter", "question_mark"):
            await ui.press(key)
            assert not painted(ui, "color") and not painted(ui, "bgcolor"), key
    assert ctx.store.config.theme == "dossier-dark"


async def test_an_empty_no_color_is_not_set(ctx, home, monkeypatch):
    create(ctx)
    monkeypatch.setenv("NO_COLOR", "")
    async with running(home) as ui:
        await ui.press("enter")
        assert style_of(ui, "active").color.triplet.hex == DARK.good


async def test_the_terminal_theme_has_only_the_terminals_colours_and_can_be_returned_to(ctx, home):
    create(ctx, status="blocked")
    config.update(ctx.store.config_path, {"theme": "terminal"})
    async with running(home) as ui:
        await ui.press("enter", "enter", "ctrl+t")
        assert painted(ui, "bgcolor")
        await ui.press("ctrl+t", "ctrl+t")
        assert style_of(ui, "blocked").color.name == "red"
        assert {colour.type for colour in painted(ui, "color")} == {ColorType.STANDARD}
        assert not painted(ui, "bgcolor")
    assert ctx.store.config.theme == "terminal"


async def test_a_brief_gives_statuses_their_colours(ctx, home):
    create(ctx, lead="Maya", status="waiting")
    create(ctx, "Hiring", lead="Maya", status="blocked")
    async with running(home) as ui:
        await ui.press(*"maya", "ctrl+o")
        await ui.sees("To discuss")
        assert style_of(ui, "waiting").color.triplet.hex == DARK.warn
        assert style_of(ui, "blocked").color.triplet.hex == DARK.bad


def test_a_brief_gives_a_next_action_once(ctx):
    create(ctx, lead="Maya")
    create(ctx, "Hiring", lead="Maya", status="blocked", next_action="Get a budget")
    mark_met(ctx, "Maya")
    steps = SectionEdit("Next Steps", "- Call the lawyer.\n- Do not call the lawyer twice.")
    save(ctx, sections=[steps], fields={"status": "blocked", "next_action": "Call the lawyer"})
    text = briefing.brief(ctx, Scope("Maya")).data.markdown
    assert text.count("Call the lawyer") == text.count("Get a budget") == 1
    assert "Do not call the lawyer twice" in text
    assert "Next action set" not in text


def clash_over(ctx, *, current, proposed):
    base = create(ctx).revision
    save(ctx, base=base, body=BODY.replace("Drafted.", current))
    return conflict_from(ctx, base=base, body=BODY.replace("Drafted.", proposed))


def test_a_dispute_knows_what_both_sides_started_from_and_a_merge_has_no_start(ctx):
    conflict = clash_over(ctx, current="Signed.", proposed="Rejected.")
    [dispute] = conflicts.compare(ctx, "pricing", conflict).data.detail.disputes
    assert "Drafted." in dispute.base
    create(ctx, "Other", body=BODY.replace("Drafted.", "Unrelated."), status="blocked")
    disputes = conflicts.compare_merge(ctx, "other", "pricing").data.detail.disputes
    assert {each.base for each in disputes} == {None}


@pytest.mark.parametrize("size", [(80, 24), (160, 40)])
async def test_a_short_dispute_leaves_the_room_to_the_result(ctx, home, size):
    clash_over(ctx, current="Signed.", proposed="Rejected.")
    async with running(home, size) as ui:
        await ui.press("enter", "x")
        await ui.sees("Both started from", "Drafted.", "Rejected.")
        assert ui.app.screen.query_one("#proposed").outer_size.height <= 4


async def test_a_long_dispute_can_be_read_to_its_end_by_keys(ctx, home):
    long = "\n".join(f"Objection {number}.\\" for number in range(10))
    clash_over(ctx, current="Signed.", proposed=long)
    async with running(home) as ui:
        await ui.press("enter", "x")
        await ui.sees("Objection 0", "Result")
        assert "Objection 9" not in ui.text
        await ui.press("ctrl+down", "ctrl+down", "ctrl+down")
        await ui.sees("Objection 9")
