from dossier_core.service.demo import build_demo
from tests.support import NOW, body_of, state
from tests.tui.driver import running

SSO = "single-sign-on-for-enterprise"


async def test_a_one_on_one_from_the_selector_to_marked_as_met(home, ctx, tmp_path, monkeypatch):
    build_demo(home, tmp_path / "cache", NOW)
    monkeypatch.chdir(tmp_path)
    async with running(home) as ui:
        assert all(text in ui.line("Maya") for text in ("7 days ago", "3 changed"))
        await ui.type("maya", "ctrl+o")
        await ui.sees("You owe")
        while (ui.app.screen.item.kind, ui.app.screen.item.slug) != ("topic", SSO):
            await ui.press("j")
        await ui.sees("To discuss", "overdue by 2 days")
        await ui.type("dAsk for the waiver", "tab", "enter")
        await ui.type("swai", "enter", "y", "w", "enter")
        assert "- [2026-12-25] Ask for the waiver (By: 1:1 with Maya Lindqvist)" in body_of(
            ctx, SSO
        )
        assert (
            "active → waiting"
            in ui.app.clipboard
            == (tmp_path / "maya-lindqvist-2026-12-25.md").read_text()
        )
        await ui.press("tab", "enter")
        await ui.sees("security-review.pdf")
        await ui.press("escape", "M")
        await ui.sees("Recap", "Ask for the waiver")
        await ui.press("escape")
        await ui.sees("0 changed")
        await ui.press("u")
        await ui.sees("2 changed")
        await ui.press("escape", "enter")
        assert "• Usage-based" in ui.text and "• Onboarding" not in ui.text
        await ui.type("LMaya L.", "enter")
        await ui.sees("Dossier › Maya L.", "Onboarding")


async def test_history_compares_and_restores_and_the_note_is_copied(home, ctx, tmp_path):
    build_demo(home, tmp_path / "cache", NOW)
    async with running(home) as ui:
        await ui.type("zoe", "enter", "j", "D", "y")
        assert "Due date moved on 2026-12-23" in ui.app.clipboard
        await ui.press("escape", "h")
        await ui.sees("+due_date: 2027-01-03")
        await ui.press("space", "j")
        await ui.sees("-due_date: 2027-01-03")
        await ui.press("R")
        assert state(ctx, "backup-restore-drill").frontmatter.due_date == "2026-12-31"
