import shlex
import sys

from tests.support import (
    BODY,
    POSTGRES,
    append,
    body_of,
    conflict_from,
    create,
    hand_edit,
    http_agent,
    save,
    state,
)
from tests.tui.driver import running


async def test_the_main_path_from_a_lead_to_an_agents_live_save(go, home):
    async with running(home, serve=True) as ui:
        await ui.type("TOMAS", "enter")
        assert (
            "Dossier › Tomás Ibáñez" in ui.text
            and "≠" in ui.line("Postgres")
            and "02/12/27" in ui.line("Postgres")
        )
        await ui.press("s", "w", "enter", "p", "4", "tab")
        await ui.type("tomorrow", "enter")
        await ui.until(lambda: "4 Delete" in ui.line("≠ Postgres"))
        assert "▌" in ui.line("Mobile offline sync")  # the row that came next
        await ui.press("j")
        fields = state(go, POSTGRES).frontmatter.fields
        assert (fields.status, fields.priority, fields.due_date) == ("waiting", 4, "2026-12-26")

        await ui.press("x", "enter")
        await ui.sees("1 dispute to decide first")
        await ui.press("right", "space", "enter")
        assert "fell behind" in body_of(go, POSTGRES) and not state(go, POSTGRES).conflicts

        await ui.press("enter")
        await ui.sees("● MCP")
        async with http_agent(home) as agent:
            await agent(
                "save",
                id=POSTGRES,
                sections=[{"heading": "Situation", "append": "Written by an agent."}],
            )
        await ui.sees("Written by an agent.", "agent saved Postgres 16 upgrade")


async def test_a_lead_named_all_is_just_a_lead_and_long_lists_scroll(ctx, home):
    for number in range(40):
        create(ctx, f"Topic {number}", lead=f"Lead {number:02}")
    create(ctx, "Only this", lead="All")
    async with running(home) as ui:
        await ui.press("pagedown", "pagedown", "pagedown")
        assert ui.line("▌Lead 39")
        await ui.type("all", "enter")
        assert "Only this" in ui.text and "Topic 1" not in ui.text


async def test_first_run_says_what_to_do_and_creates_a_topic(ctx, home):
    async with running(home) as ui:
        await ui.sees("No topics yet", "dossier init")
        await ui.press("ctrl+n")
        await ui.type("First", "enter")
        await ui.sees("1 topic")
        await ui.press("q")
        assert ui.app._exit


async def test_filter_fold_and_every_inline_edit_with_undo(go, home):
    async with running(home, (160, 40)) as ui:
        await ui.press("enter", "full_stop")
        assert "Pager noise" not in ui.text and "Resolved and archived (3)" in ui.text
        await ui.type("/flaky", "enter")
        await ui.sees("1 of 14", "Situation")
        for key, text in (("l", "gre"), ("n", "Quarantine"), ("r", "Shaky flaky")):
            await ui.type(key + text, "enter")
        await ui.type("oWhy?", "ctrl+s")
        fields = state(go, "flaky-ci-tests").frontmatter.fields
        assert (fields.lead, fields.next_action, fields.name) == (
            "Greta Lindqvist",
            "Quarantine",
            "Shaky flaky",
        )
        assert fields.open_questions[-1] == "Why?"
        await ui.press("u", "u")
        fields = state(go, "flaky-ci-tests").frontmatter.fields
        assert fields.name == "Flaky CI tests" and "Why?" not in fields.open_questions


async def test_a_refused_value_keeps_the_dialog_and_what_was_typed(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "p", "tab")
        await ui.type("03/04", "enter")
        assert "ambiguous" in ui.text and "due 03/04" in ui.text


async def test_an_edit_that_an_agent_overtook_becomes_a_conflict_that_announces_itself(ctx, home):
    create(ctx)
    async with running(home) as ui:
        await ui.press("enter", "n")
        save(ctx, fields={"next_action": "Theirs"})
        await ui.type("Mine", "enter")
        await ui.sees("New conflict on Pricing")
        await ui.press("exclamation_mark", "enter", "b", "enter")
        assert state(ctx).frontmatter.next_action == "Theirs; Mine"


async def test_choices_survive_leaving_and_a_change_underneath(ctx, home):
    base = create(ctx).revision
    save(ctx, base=base, body=BODY.replace("One", "Two").replace("Drafted", "Ready"))
    conflict_from(ctx, base=base, body=BODY.replace("One", "Three").replace("Drafted", "Late"))
    async with running(home, (120, 30)) as ui:
        await ui.press("enter", "x", "b", "z", "right", "space", "escape", "x")
        await ui.sees("1 to decide")
        append(ctx, "Meanwhile.", "Situation")
        await ui.sees("changed meanwhile", "1 to decide")
        await ui.type("eBy hand.", "ctrl+s", "enter")
    assert body_of(ctx) == BODY.replace("One", "Three").replace(
        "Drafted.", "Ready.\nBy hand."
    ).replace("ge.\n", "ge.\n\nMeanwhile.\n")


async def test_the_editor_works_on_a_copy_while_the_endpoint_serves(
    ctx, home, tmp_path, monkeypatch
):
    create(ctx)
    script = (
        "import pathlib, sys, time\n"
        "go, draft = map(pathlib.Path, sys.argv[1:]); go.write_text('')\n"
        "while go.exists(): time.sleep(0.02)\n"
        "draft.write_text(draft.read_text().replace('Drafted', 'Edited'))"
    )
    waiting = tmp_path / "waiting"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script, str(waiting)]))
    async with running(home, serve=True) as ui:
        await ui.press("enter", "enter")
        await ui.sees("● MCP")
        await ui.pilot.press("e")
        await ui.until(waiting.exists)
        async with http_agent(home) as agent:
            await agent(
                "save", id="pricing", sections=[{"heading": "Findings", "append": "- Meanwhile."}]
            )
        waiting.unlink()
        await ui.sees("Edited.", "Meanwhile.")
        await ui.press("y")
        assert ui.app.clipboard == body_of(ctx)
        monkeypatch.setenv("VISUAL", "no-such-editor")
        await ui.press("e")
        await ui.sees("could not be started")


async def test_a_long_state_jumps_by_outline_and_keeps_its_place_when_it_reloads(ctx, home):
    create(
        ctx,
        body="".join(
            f"## Part {n}\n" + f"- item {n} {'word ' * 30}\n" * 20 + "\n" for n in range(100)
        ),
    )
    async with running(home) as ui:
        await ui.press("enter", "enter")
        await ui.type("gpart 77", "enter")
        place = ui.text.split("\n")[3:20]
        assert "Part 77" in place[0]
        append(ctx, "- above\n" * 5, "Part 3")
        await ui.until(lambda: "above" in ui.app.screen.view.body)
        await ui.settle()
        assert [line[:78] for line in ui.text.split("\n")[3:20]] == [line[:78] for line in place]


async def test_an_unreadable_dossier_is_shown_and_recovers_when_mended(ctx, home):
    create(ctx), create(ctx, "Other")
    hand_edit(home / "pricing/dossier.md", "name: Pricing", "name: a: b")
    async with running(home) as ui:
        await ui.press("enter")
        assert "Other" in ui.text and "pricing cannot be read" in ui.text
        await ui.press("j", "enter")
        await ui.sees("mapping values")
        hand_edit(home / "pricing/dossier.md", "name: a: b", "name: Mended")
        await ui.sees("Mended", "Seats undercharge")


async def test_markup_and_escapes_stay_text_on_every_screen(ctx, home):
    odd = "[/b][red]x\x1b[2J"
    create(ctx, odd, f"# {odd}\n&#155;<b>", lead=odd, next_action=odd, open_questions=[odd])
    async with running(home, (160, 30)) as ui:
        for key in (
            "end",
            "enter",
            "s",
            "escape",
            "l",
            "escape",
            "enter",
            "g",
            "escape",
            "ctrl+p",
            "pagedown",
            "pagedown",
        ):
            await ui.press(key)
            assert "\x1b" not in ui.text and "\x9b" not in ui.text
        assert "[/b][red]x␛[2J" in ui.text


async def test_help_palette_mouse_and_a_theme_that_is_remembered(go, home):
    async with running(home) as ui:
        await ui.click("Wen Okafor")
        await ui.click("Wen Okafor")
        await ui.click("? help")
        assert "Set the priority and the due date" in ui.text
        await ui.press("escape", "ctrl+p")
        await ui.type("light", "enter", "ctrl+p")
        await ui.type("kiosk", "enter")
        await ui.sees("self-service kiosk")
    assert go.store.config.theme == "dossier-light"


async def test_the_scrollbar_of_a_long_list_can_be_dragged(ctx, home):
    for n in range(60):
        create(ctx, f"Topic {n:02}")
    async with running(home) as ui:
        await ui.press("enter")
        table = ui.app.screen.table
        await ui.pilot.mouse_down(table, (79, 1))
        await ui.pilot.hover(table, (79, table.size.height - 1))
        await ui.pilot.mouse_up(table, (79, table.size.height - 1))
        await ui.sees("Topic 59")
        assert table.cursor == 0 and "Topic 00" not in ui.text
