"""The real client against a scripted model. What is asserted is what the model was shown."""

import asyncio
import json
import threading

from dossier_core.store.archive import load
from tests.e2e.rig import Call, Say, needs_client
from tests.support import body_of, create, hand_edit, state
from tests.tui.driver import running

pytestmark = needs_client


def tool(name, /, **arguments):
    return Call(f"mcp__dossier__dossier_{name}", arguments)


def finding(text, ref="pricing"):
    return tool("save", id=ref, sections=[{"heading": "Findings", "append": text}])


def replies(run):
    return [json.JSONDecoder().raw_decode(result.text)[0] for result in run.tool_results()]


def transcripts(ctx, ref="pricing"):
    return [
        load(artifact.path).text()
        for artifact in state(ctx, ref).artifacts
        if artifact.type == "transcript"
    ]


def test_init_then_pick_up_a_topic_exit_and_resume(ctx, claude):
    create(ctx)
    run = claude([tool("session", id="pricing"), Say("Got it.")], ["pick up the pricing topic"])
    assert "Dossier: 1 open topic (Pricing)" in run.shown(0)
    assert "mcp__dossier__bind" not in json.dumps(run.requests[0]["tools"])
    [reply] = replies(run)
    assert "Seats undercharge" in reply["data"]["state"]["distilled_state"]
    assert not reply["warnings"]
    assert reply["data"]["distillation_guide"].startswith("# Distillation Guide")
    [text] = transcripts(ctx)
    assert text.startswith("[user] pick up the pricing topic\n")
    assert text.endswith("[assistant] Got it.\n\n")

    hand_edit(state(ctx).path / "dossier.md", "Drafted.", "Changed overnight.")
    again = claude([Say("Back.")], ["continue"], args=["--resume", run.session_ids[0]])
    assert "Changed overnight." in again.shown(0)
    assert "".join(transcripts(ctx)).count("Got it.") == 1 and "Back." in transcripts(ctx)[1]


async def test_a_save_appears_in_the_app_and_work_goes_on_when_it_closes(ctx, home, claude):
    create(ctx)
    closed = threading.Event()
    script = [
        finding("- Through the app."),
        lambda _: closed.wait(60) and finding("- Without it."),
        Say("Done."),
    ]
    async with running(home, serve=True) as ui:
        await ui.press("enter", "enter")
        await ui.sees("● MCP")
        calls = []
        ui.app._hosting._endpoint._on_call = calls.append
        conversation = asyncio.create_task(asyncio.to_thread(claude, script))
        await ui.sees("Through the app.")
        assert [call.name for call in calls] == ["dossier_save"]
    closed.set()
    assert [reply["ok"] for reply in replies(await conversation)] == [True, True]
    assert "- One.\n- Through the app.\n- Without it.\n" in body_of(ctx)


async def test_two_sessions_at_once_keep_their_own_dossiers(ctx, claude):
    names = ["pricing", "hiring"]
    both_bound = threading.Barrier(2)

    def converse(name):
        create(ctx, name)
        ask_again = lambda _: (both_bound.wait(60), tool("session"))[1]  # noqa: E731
        return claude([tool("session", id=name), ask_again, Say(f"About {name}.")])

    runs = await asyncio.gather(*(asyncio.to_thread(converse, name) for name in names))
    assert [replies(run)[1]["data"]["state"]["frontmatter"]["slug"] for run in runs] == names
    assert "About hiring" in transcripts(ctx, "hiring")[0] and "hiring" not in transcripts(ctx)[0]


def test_after_clear_the_new_session_starts_unbound_and_binds_another(ctx, cli, claude):
    create(ctx), create(ctx, "Hiring")
    script = [
        tool("session", id="pricing"),
        Say("One."),
        tool("session"),
        tool("session", id="hiring"),
        Say("Two."),
    ]
    run = claude(script, ["first", "/clear", "second"])
    assert replies(run)[1]["data"]["state"] is None
    bound = [cli.data("active", "--session", run.session_ids[n])["slug"] for n in (0, -1)]
    assert bound == ["pricing", "hiring"]
    assert "One." in transcripts(ctx)[0]
    assert "Two." in transcripts(ctx, "hiring")[0]
    assert "Two." not in transcripts(ctx)[0]


def test_compaction_archives_the_transcript_and_restores_the_state(ctx, claude):
    create(ctx)
    run = claude(
        [tool("session", id="pricing"), Say("Before."), Say("After.")], ["one", "/compact", "two"]
    )
    assert "<distilled-state>\n# Pricing" in run.shown() and "Distillation Guide" in run.shown()
    archived = transcripts(ctx)
    assert len(archived) == 2
    assert [("".join(archived)).count(f"[assistant] {t}") for t in ("Before.", "After.")] == [
        1,
        1,
    ]


def test_a_100000_token_state_arrives_whole(ctx, claude):
    body = "".join(
        f'- Finding {n}: "quoted" text about the usage of account {n * 7919}.\n'
        for n in range(5600)
    )
    create(ctx, body=body)
    assert state(ctx).token_estimate > 100_000
    run = claude(
        [
            tool("session", id="pricing"),
            *(tool("recall", id="pricing", page=n) for n in (2, 3)),
            Say("Read."),
        ]
    )
    first, *rest = (reply["data"] for reply in replies(run))
    assert "".join(page["distilled_state"] for page in [first["state"], *rest]) == body
