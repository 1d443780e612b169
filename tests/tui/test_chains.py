from dossier_core.chains.storage import Chains
from dossier_core.service import chain_editing, chain_memory, chain_reports, chain_running
from dossier_core.service.briefing import brief
from dossier_core.store import config
from tests.chains.test_runs import ANSWERS, WRITTEN, begin, drive
from tests.support import create, hand_edit, refused, tree
from tests.tui.driver import running


def graph(ctx):
    return chain_editing.show(ctx, "pricing").data.graph


async def test_a_chain_is_made_and_edited_with_validation_in_place(ctx, home):
    create(ctx)
    async with running(home, (120, 50)) as ui:
        await ui.press("enter", "C")
        await ui.sees("Press c to make one")
        await ui.type("cresearch", "enter")
        await ui.type("Why?", "enter", "enter", "j")
        await ui.type("irev", "enter")
        await ui.sees("┃ Review", "Inserted review")
        await ui.press("k", "a", "enter")
        await ui.type("Be brief", "escape")
        await ui.press("a", "enter")
        await ui.sees("Be brief", "Your draft from before")
        await ui.press("ctrl+s")
        await ui.sees("◀┈", "┃ Be brief")
        boxes, canvas = ui.app.screen.canvas._drawing.boxes, ui.app.screen.canvas
        await ui.pilot.mouse_down(canvas, boxes["review"].translate((2, 1)).offset)
        await ui.pilot.mouse_up(canvas, boxes["investigate"].translate((2, 1)).offset)
        await ui.sees("╔═▶")
        saved = graph(ctx)
        assert {("review", "investigate", "reject"), ("context", "investigate", "midput")} < set(
            saved.edges
        )
        await ui.click("Doc  ")
        await ui.press("X")
        await ui.sees("evaluate: no step before it makes files", "Not saved", "! fix")
        assert graph(ctx) == saved
        await ui.press("F")
        assert graph(ctx).before("evaluate") == ["create"]
        await ui.press("u")
        assert graph(ctx) == saved


async def test_a_question_not_yet_sent_is_there_on_coming_back(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "shift+tab")
        await ui.type("Add a review", "escape", "escape")
        await ui.press("C", "shift+tab")
        await ui.type(" last")
        await ui.sees("Add a review last")


async def test_the_connect_key_asks_which_node_to_connect_to(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "greater_than_sign")
        await ui.sees("Connect ", "disconnect")


async def test_a_gate_announces_itself_and_is_answered_fact_by_fact(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    config.update(ctx.store.config_path, {"claude_command": str(tmp_path / "missing")})
    async with running(home) as ui:
        await ui.press("enter")
        drive(ctx)
        await ui.sees("waits for your review", "◆ Pricing", "1 needs you")
        assert "chain site waits for a review" in brief(ctx).data.markdown
        await ui.press("exclamation_mark", "enter", "e")
        await ui.type("More", "enter")
        await ui.sees("Nothing needs you")
        drive(ctx)
        await ui.sees("review chain site")
        await ui.press("enter", "space", "u", "j", "space", "escape", "enter")
        assert "✗ reject" in ui.line("Won an award")
        await ui.press("ctrl+s", "escape", "C")
        assert [fact.approval for fact in chain_reports.report(ctx, "pricing").data.facts] == [
            "approved",
            "rejected",
        ]
        await ui.until(lambda: "next" in ui.line("┃ Plan"))
        chain_running.submit(ctx, "pricing", "", "plan", ANSWERS["plan"])
        await ui.until(lambda: "✓" in ui.line("│ Plan") and "next" in ui.line("┃ Design"))
        await ui.press("k")
        await ui.sees("A page.")
        await ui.press("ctrl+r")
        await ui.sees("could not be started", "The run is kept")
    _, last_logged = chain_reports.report(ctx, "pricing").data.log[-1]
    assert "design: " in last_logged and "not be started" in last_logged


async def test_a_review_of_files_shows_their_diff_and_approving_writes_them(ctx, home, tmp_path):
    create(ctx)
    work = tmp_path / "work"
    work.mkdir()
    (work / "index.html").write_text("old page\n")
    begin(
        ctx, work, "build", chain_editing.Operation("insert", type="review", before="materialize")
    )
    drive(ctx)
    async with running(home) as ui:
        await ui.press("enter", "x")
        await ui.sees("-old page", "+<h1>New</h1>")
        await ui.press("ctrl+s")
    assert tree(work) == WRITTEN


async def test_an_earlier_run_is_drawn_on_its_own_graph_which_cannot_be_edited(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work")
    drive(ctx, until="design")
    chain_running.stop(ctx, "pricing")
    chain_editing.edit(ctx, "pricing", "site", [chain_editing.Operation("remove", "design")])
    chain_running.start(ctx, "pricing")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C")
        assert "Design" not in ui.text
        await ui.press("left_square_bracket")
        await ui.sees("on its own graph")
        assert "■ stopped" in ui.line("┃ Design") and "✓" in ui.line("│ Plan")
        today = graph(ctx)
        await ui.press("X")
        await ui.sees("as an earlier run had it")
        assert graph(ctx) == today
        await ui.press("escape")
        assert "Design" not in ui.text and "next" in ui.line("┃ Investigate")
        await ui.press("shift+tab", "shift+tab")
        await ui.click("stopped at design")
        await ui.sees("on its own graph")


async def test_a_run_that_the_edits_do_not_reach_says_so_and_can_be_left_for_a_new_one(
    ctx, home, tmp_path
):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    drive(ctx)
    config.update(ctx.store.config_path, {"claude_command": str(tmp_path / "missing")})
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C")
        await ui.pilot.click(ui.app.screen.canvas, (4, 13), button=3)
        await ui.sees("Remove the node")
        await ui.type("remove", "enter")
        await ui.sees("without your later edits")
        await ui.press("N")
        await ui.sees("could not be started")
        assert "without your later edits" not in ui.text and "needs you" not in ui.text
    old, new = Chains(ctx.store.locate("pricing")).runs()[0]
    assert (old.state, new.state) == ("failed", "step")
    assert {node.id for node in old.graph.nodes} - {node.id for node in new.graph.nodes} == {"plan"}


async def test_edits_that_leave_a_chain_invalid_are_still_there_on_coming_back(ctx, home):
    create(ctx)
    chain_editing.new(ctx, "pricing", "why", "research", "Why?")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "j", "j", "X", "escape", "C")
        await ui.sees("Not saved until it is valid")
        await ui.press("ctrl+r")
        await ui.sees("has to be valid first")
        await ui.press("F")
    assert graph(ctx).before("evaluate") == ["create"]


async def test_hand_edits_of_a_chain_show_and_unsaved_edits_outlast_a_broken_file(ctx, home):
    create(ctx)
    path = chain_editing.new(ctx, "pricing", "why", "research", "Why?").data.path
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "a")
        await ui.sees("Context goes to a step")
        hand_edit(path, "Why?", "How?")
        await ui.sees("How?")
        await ui.press("j", "j", "X")
        hand_edit(path, "How?", "[How?")
        await ui.sees("why.yaml, line")
        hand_edit(path, "[How?", "How?")
        await ui.sees("Not saved until it is valid")


async def test_goals_are_edited_shown_in_the_ledger_and_undone(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    async with running(home) as ui:
        await ui.press("enter", "C", "tab", "tab")
        await ui.sees("Press I to edit")
        await ui.press("I")
        await ui.type("- No [b]animation")
        chain_memory.remember(ctx, "pricing", "goal", "Get hired")
        await ui.press("ctrl+s")
        await ui.sees("Get hired", "No [b]animation", "Saved the goals")
        await ui.press("u")
        await ui.sees("Undone")
        assert chain_memory.stated(ctx, "pricing").data.all == ["Get hired"]
        hand_edit(home / "pricing/chains/memory.md", "Get hired", "Be found")
        await ui.sees("Be found")


async def test_a_node_lists_what_was_sent_back_until_it_is_mended(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work", "portfolio")
    drive(ctx)
    chain_running.review(ctx, "pricing", "", "approve")
    drive(ctx, until="create")
    invented = "--- FILE: a.html ---\n<h3>Project One</h3><p>Formerly at Northwind.</p>\n"
    with refused("invalid_input", "Project One"):
        chain_running.submit(ctx, "pricing", "", "create", invented)
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C")
        await ui.sees("Sent back", 'generic project "Project One"', 'employer "Northwind"')
        drive(ctx, until="evaluate")
        await ui.until(lambda: "next" in ui.line("┃ Evaluate"))
        await ui.press("k")
        await ui.sees("<h1>New</h1>")
        assert "Sent back" not in ui.text
