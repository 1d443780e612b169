from dossier_core.model.sections import SectionEdit
from tests.support import POSTGRES, body_of, conflict_from, create, save, state
from tests.tui.driver import running


def marked(ui):
    view = ui.app.screen.view
    return [view.body.split("\n")[line] for line in view._marked]


async def test_a_citation_opens_its_lines_by_key_and_by_click(go, home):
    async with running(home) as ui:
        await ui.type("tomas", "enter", "enter", "tab", "tab")
        assert "src:" not in ui.text and "Design review summary, lines 3–4" in ui.text
        await ui.press("enter")
        assert marked(ui)[0] == "Tomás recommends logical replication." and len(marked(ui)) == 2
        await ui.press("escape")
        await ui.click("[1]")
        assert marked(ui) == ["cluster: orders-primary", "size: 2.4 TB"]
        await ui.press("escape", "v")
        assert all(
            text in ui.line("Upgrade check") for text in ("file snapshot", "upgrade check", "12/25")
        )


async def test_search_previews_as_one_types_and_opens_at_the_line(go, home):
    async with running(home) as ui:
        await ui.press("ctrl+f")
        await ui.type("incompatib")
        await ui.sees("1 hit", "extensions checked: 11")
        await ui.press("enter")
        assert marked(ui) == ["incompatible: pg_partman 4.5"]
        await ui.press("escape", "ctrl+u")
        await ui.type("hardware returned", "enter")
        assert marked(ui) == ["The hardware has been returned."]


async def test_the_cursor_steps_over_the_line_above_weak_hits(ctx, home):
    create(ctx, "Move", "A migration plan.")
    create(ctx, "Hiring", "A plan.")
    async with running(home) as ui:
        await ui.press("ctrl+f")
        await ui.type("migration plan")
        await ui.sees("2 hits", "Weaker")
        assert ui.text.index("Move") < ui.text.index("Weaker") < ui.text.index("Hiring")
        await ui.press("down")
        await ui.sees("▌Hiring")
        await ui.press("up")
        await ui.sees("▌Move")
        await ui.press("down", "enter")
        assert marked(ui) == ["A plan."]


async def test_two_topics_are_merged_to_the_end(go, home):
    async with running(home, (120, 40)) as ui:
        await ui.type("tomas", "enter")
        await ui.type("dA note.", "enter", "m")
        await ui.type("mobile", "enter", "down", "enter")
        await ui.sees(
            "Merge",
            "Postgres 16 upgrade (survives)",
            "Cut over by logical",
            "Use an operation queue",
        )
        await ui.press("right", "space", "left", "space", "b", "b", "space", "enter")
        await ui.sees("Postgres 16 upgrade: Merged")
        await ui.press("u")
        assert "cannot be undone" in ui.text and "New conflict" not in ui.text
    merged = state(go, POSTGRES)
    assert (merged.frontmatter.status, merged.frontmatter.due_date, len(merged.artifacts)) == (
        "blocked",
        "2027-02-12",
        3,
    )
    assert "Drivers are offline" in body_of(go, POSTGRES) and "Work is paused" not in body_of(
        go, POSTGRES
    )


async def test_after_a_merge_the_cursor_is_on_the_survivor(ctx, home):
    create(ctx, "Alpha", "# Alpha\n")
    create(ctx, "Beta", "# Beta\n")
    async with running(home) as ui:
        await ui.press("enter", "m", "enter", "enter")
        await ui.sees("Beta: Merged", "▌Beta")


async def test_a_wide_screen_shows_a_leads_topics_and_the_state_beside_the_brief(go, home):
    async with running(home, (200, 60)) as ui:
        await ui.type("tomas")
        await ui.sees("Postgres 16 upgrade")
        await ui.press("ctrl+o")
        await ui.sees("Situation")
        await ui.press("escape")
        await ui.click("Postgres 16 upgrade")
        await ui.sees("Dossier › Postgres 16 upgrade")


async def test_the_pickers_for_a_source_and_a_likely_duplicate(go, home, tmp_path):
    (tmp_path / "n.txt").write_text(
        "Drivers offline: the operation queue replays edits in seconds."
    )
    async with running(home) as ui:
        await ui.press("enter", "a")
        ui.app.screen.query_one("Input").value = str(tmp_path / "n.txt")
        await ui.press("enter")
        assert "both mention" in ui.line("▌Mobile offline sync")
        await ui.press("enter", "c")
        await ui.type("Flaky tests", "enter")
        await ui.sees("Open Flaky CI tests")
        await ui.press("down", "enter")
        await ui.sees("▌  Flaky tests")
    assert "n.txt" in [source.title for source in state(go, "mobile-offline-sync").artifacts]


async def test_text_written_for_a_dispute_is_offered_again_after_the_dispute_changes(ctx, home):
    def replace(base, text):
        return {"base": base, "sections": [SectionEdit("Situation", text, replace=True)]}

    first = create(ctx).revision
    second = save(ctx, **replace(first, "Theirs.")).data.revision
    conflict_from(ctx, **replace(first, "Ours."))
    async with running(home) as ui:
        await ui.press("enter", "x", "e")
        await ui.type("Mine.", "ctrl+s")
        save(ctx, **replace(second, "Newer."))
        await ui.sees("still under e", "1 to decide")
        await ui.press("e", "ctrl+s", "enter")
    assert "Mine." in body_of(ctx)
