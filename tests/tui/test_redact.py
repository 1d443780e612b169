from tests.service.test_redacting import SECRET, TOKEN, holding, leak
from tests.support import append, body_of, create
from tests.tui.driver import running


async def test_a_text_is_never_shown_and_is_gone_from_the_running_app(ctx, home):
    leak(ctx)
    async with running(home) as ui:
        await ui.press("ctrl+f")
        await ui.type(SECRET)
        await ui.sees("hits")
        await ui.press("escape", "enter", "Z")
        await ui.type("short", "enter")
        await ui.sees("at least 8 characters")
        await ui.press("ctrl+u")
        await ui.paste(f"\n{SECRET}\n", "enter")
        await ui.sees("Remove for good?", "pricing/dossier.md")
        assert SECRET.lower() not in ui.text.lower() and holding(ctx)
        await ui.press("ctrl+s")
        await ui.sees("Removed from")
        await ui.press("escape", "ctrl+f", "ctrl+u")
        await ui.type("rotate")
        await ui.sees("Rotate REDACTED")
    assert holding(ctx) == []


async def test_with_no_text_it_offers_the_stored_secrets(ctx, home):
    create(ctx)
    append(ctx, f"- {TOKEN}")
    async with running(home) as ui:
        await ui.press("enter", "Z", "enter")
        await ui.sees("1 secret found")
        await ui.press("escape")
        assert TOKEN in body_of(ctx)
        await ui.press("Z", "enter", "ctrl+s")
        await ui.sees("Removed from")
    assert holding(ctx, TOKEN) == []
