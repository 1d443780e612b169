"""Which topic a conversation belongs to, with the real client."""

from pathlib import Path

from dossier_core.store.sessions import sessions_of
from tests.e2e.rig import Call, Say, needs_client, text_of
from tests.e2e.terminal import on_a_terminal
from tests.e2e.test_claude_code import replies, tool, transcripts
from tests.support import create, state

pytestmark = needs_client


def archive(ctx, ref):
    return "".join(transcripts(ctx, ref))


def remind_after(home, turns):
    with (home / "config.yaml").open("a") as config:
        config.write(f"save_reminder_turns: {turns}\n")


def test_a_subagent_gets_another_topics_state_and_its_parent_stays_bound(ctx, cli, claude):
    create(ctx)
    create(ctx, "Hiring", body="## Findings\n- Two offers are out.\n")
    task = {"description": "Look", "prompt": "Look at hiring.", "run_in_background": False}
    script = [
        tool("session", id="pricing"),
        Call("Agent", task),
        tool("session", id="hiring"),
        Say("The subagent has looked."),
        Say("The parent goes on."),
    ]
    run = claude(script)
    assert "Two offers are out." in run.shown(3)
    assert "You are a subagent" in run.shown(3)
    assert cli.data("active", "--session", run.session_ids[0])["slug"] == "pricing"
    assert "The parent goes on." in archive(ctx, "pricing")
    assert not transcripts(ctx, "hiring")


def test_a_fork_inherits_the_topic_that_its_parent_changed_to_in_the_first_turn(ctx, cli, claude):
    create(ctx)
    create(ctx, "Hiring")
    script = [tool("session", id="pricing"), tool("session", id="hiring"), Say("Shared answer.")]
    parent = claude(script, ["A question on prices"])
    assert "A question on prices" in archive(ctx, "pricing")
    assert "Shared answer." not in archive(ctx, "pricing")

    forking = ["--resume", parent.session_ids[0], "--fork-session"]
    calling = claude([tool("session"), Say("First fork.")], args=forking)
    assert replies(calling)[-1]["data"]["state"]["frontmatter"]["slug"] == "hiring"
    silent = claude([Say("Second fork.")], args=forking)
    hiring = archive(ctx, "hiring")
    said = ["A question on prices", "Shared answer.", "First fork.", "Second fork."]
    assert [hiring.count(text) for text in said] == [0, 1, 1, 1]

    records = sessions_of(ctx.store, state(ctx, "hiring").frontmatter.id)
    newest_first = [run.session_ids[0] for run in (silent, calling, parent)]
    assert [record.session_id for record in records] == newest_first
    assert Path(records[0].cwd).samefile(Path(cli.env["HOME"]) / "project")


def test_plan_mode_picks_up_a_topic(ctx, claude):
    create(ctx)
    script = [tool("session", id="pricing"), Say("Planned.")]
    run = claude(script, args=["--permission-mode", "plan"])
    assert "Seats undercharge" in replies(run)[0]["data"]["state"]["distilled_state"]
    assert "Planned." in archive(ctx, "pricing")


def test_the_reminder_leaves_a_printed_answer_alone_and_comes_on_resume(ctx, home, claude):
    create(ctx)
    remind_after(home, turns=1)
    run = claude([tool("session", id="pricing"), Say("The answer."), Say("Nothing to save.")])
    assert [event["result"] for event in run.events if event["type"] == "result"] == ["The answer."]
    again = claude([Say("More.")], args=["--resume", run.session_ids[0]])
    assert "1 turn without a save" in again.shown(0)


def test_on_a_terminal_the_reminder_is_no_problem_and_a_branch_stays_bound(ctx, home, cli):
    create(ctx)
    cli("init", "-y", "--offline")
    remind_after(home, turns=1)
    parent = "7fe0382b-de94-4589-a958-a87a05539ccf"
    cli("switch", "pricing", "--session", parent)
    dossier_id = state(ctx).frontmatter.id
    script = [Say("Shared answer."), Say("Nothing to save."), Say("On the branch.")]
    args = ["--session-id", parent, "A question"]
    with on_a_terminal(Path(cli.env["HOME"]), script, args) as terminal:
        terminal.sees("Nothing to save.")
        terminal.enter("/branch")
        terminal.until(lambda: len(sessions_of(ctx.store, dossier_id)) == 2)
        terminal.enter("Another question")
        terminal.sees("On the branch.")
        terminal.enter("/exit")
        terminal.until(lambda: "On the branch." in archive(ctx, "pricing"))
    assert not terminal.shows("reported a problem")
    assert not terminal.shows("hook error")
    _, reminded, _ = terminal.api.requests
    shown = "".join(text_of(message["content"]) for message in reminded["messages"])
    assert "1 turn without a save to pricing" in shown
    assert archive(ctx, "pricing").count("Shared answer.") == 1
