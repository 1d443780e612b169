"""What the archive holds of a conversation. The records have the real client's shapes."""

import io
import json
import random
import string
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.claude import capture as capturing
from dossier_core.claude.capture import capture, capture_before_switch
from dossier_core.claude.transcript import TranscriptReader
from dossier_core.service import history, sessions
from dossier_core.store.archive import load
from tests.support import create, hand_edit, state

TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def said(role, content, uuid, **more):
    return {"type": role, "uuid": uuid, "message": {"content": content}, **more}


def attached(kind, uuid, **fields):
    return {"type": "attachment", "uuid": uuid, "attachment": {"type": kind, **fields}}


def called(name, arguments, uuid, **more):
    return said("assistant", [{"type": "tool_use", "name": name, "input": arguments}], uuid, **more)


def output(text, uuid):
    return said("user", [{"type": "tool_result", "content": text}], uuid)


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def text_of(*records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return "".join(TranscriptReader(io.BytesIO(lines.encode()), set()))


def archived(ctx, ref="pricing"):
    return "".join(load(artifact.path).text() for artifact in state(ctx, ref).artifacts)


def bound(ctx, session_id, ref="pricing"):
    agent = ctx._replace(session_id=session_id, actor="hook")
    sessions.switch(agent, ref)
    return agent


@pytest.fixture
def agent(ctx):
    create(ctx)
    return bound(ctx, "s1")


@pytest.fixture
def transcript(tmp_path):
    return tmp_path / "s1.jsonl"


@pytest.fixture
def subagent(tmp_path):
    return tmp_path / "s1/subagents/agent-a1.jsonl"


def test_only_what_a_person_queued_is_kept():
    pasted = [{"type": "text", "text": "Like this."}, {"type": "image"}]
    text = text_of(
        attached("queued_command", "1", commandMode="prompt", prompt="No, blue."),
        attached("queued_command", "2", commandMode="task-notification", prompt="Finished."),
        attached("queued_command", "3", commandMode="prompt", prompt="Hi", origin={"kind": "peer"}),
        attached("queued_command", "4", commandMode="prompt", prompt="Go on.", isMeta=True),
        attached("queued_command", "5", commandMode="prompt", prompt=pasted),
        attached("unknown", "6", prompt="Of the client's own.", content="Likewise."),
    )
    assert text.split("\n\n") == [
        "[user, mid-turn] No, blue.",
        "[user, mid-turn] Like this.",
        "[user, mid-turn] (image)",
        "",
    ]


def test_files_and_plans_are_whole():
    long = "A line.\n" * 1000 + "End."
    part = {"content": long, "startLine": 3, "numLines": 1001, "totalLines": 5000}
    image = {"type": "image", "file": {"base64": "AAAA"}}
    text = text_of(
        attached("file", "1", filename="/p/a.txt", content={"type": "text", "file": part}),
        attached("file", "2", filename="/p/b.png", content=image),
        called("ExitPlanMode", {"plan": long}, "3"),
    )
    assert text.split("\n\n") == [
        f"[file] /p/a.txt (lines 3 to 1003 of 5000)\n{long}",
        "[file] /p/b.png (image)",
        f"[plan] {long}",
        "",
    ]


def test_a_resource_is_kept_unless_it_is_a_topic():
    content = {"contents": [{"text": "Its text."}, {"blob": "AAAA"}]}
    text = text_of(
        attached("mcp_resource", "1", server="wiki", uri="page://1", content=content),
        attached("mcp_resource", "2", server="dossier", uri="dossier://a", content=content),
    )
    assert text == "[resource] wiki:page://1\nIts text.\n\n[resource] dossier:dossier://a\n\n"


KEYS = st.sampled_from(["type", "prompt", "commandMode", "filename", "content", "file", "origin"])
WORDS = st.sampled_from(["queued_command", "prompt", "file", "text", "\0\ud800", None, 1])
VALUES = st.recursive(WORDS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(VALUES)
def test_no_attachment_stops_the_reader(attachment):
    text = text_of({"type": "attachment", "attachment": attachment}, said("user", "Last.", "1"))
    assert text.encode().endswith(b"[user] Last.\n\n")


def test_a_subagent_is_marked_and_read_on_while_its_parent_is_silent(agent, transcript, subagent):
    write(transcript, said("user", "Look.", "1"))
    write(subagent, called("Read", {}, "2", isSidechain=True))
    write(subagent.with_suffix(".meta.json"), {"agentType": "Explore", "description": "Find it"})
    capture(agent, str(transcript), "compaction")
    write(subagent, said("assistant", "Found.", "3", isSidechain=True))
    for _ in range(2):
        capture(agent, str(transcript), "session end")
    assert sorted(archived(agent).split("\n\n")) == [
        "",
        "[subagent assistant] Found.",
        "[subagent tool call] Read {}",
        "[subagent] a1 (Explore): Find it",
        "[subagent] a1 (Explore): Find it",
        "[user] Look.",
    ]


def test_an_earlier_topics_talk_reaches_the_next_by_no_route(ctx, agent, transcript, subagent):
    create(ctx, "Outage")
    write(transcript, said("user", "Of pricing.", "1"))
    write(subagent, said("assistant", "Of seats.", "2", isSidechain=True))
    capture_before_switch(agent._replace(transcript_path=str(transcript)), "outage")
    sessions.switch(agent, "outage")
    write(transcript, said("user", "Of the outage.", "3"))
    for session in (bound(ctx, "fork", "outage"), agent):
        capture(session, str(transcript), "session end")
    assert "Of pricing." in archived(ctx) and "Of seats." in archived(ctx)
    assert archived(ctx, "outage") == "[user] Of the outage.\n\n"


def test_forks_that_end_together_archive_their_past_once(ctx, agent, transcript):
    write(transcript, *(said("user", "Shared.", str(number)) for number in range(500)))
    forks = [bound(ctx, f"fork{number}") for number in range(4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda fork: capture(fork, str(transcript), "session end"), forks))
    assert archived(ctx).count("Shared.") == 500


@pytest.mark.parametrize("stored", [False, True])
def test_a_capture_that_died_neither_loses_nor_repeats(agent, transcript, monkeypatch, stored):
    commit = capturing.commit

    def die(*arguments):
        if stored:
            commit(*arguments)
        raise KeyboardInterrupt

    write(transcript, said("user", "Before.", "1"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(capturing, "commit", die)
        capture(agent, str(transcript), "compaction")
    write(transcript, said("user", "After.", "2"))
    capture(agent, str(transcript), "session end")
    assert sorted(archived(agent).split("\n\n")) == ["", "[user] After.", "[user] Before."]


@pytest.mark.parametrize("before_the_cut", [10, 20, 30])
def test_no_cut_leaves_part_of_a_secret(before_the_cut):
    head = "." * (999 - before_the_cut)
    tail = "." * (999 - len(TOKEN) + before_the_cut)
    text = f"{head} {TOKEN} {'.' * 3000} {TOKEN} {tail}"
    kept = text_of(output(text, "1"), called("Bash", {"command": text[18:-2]}, "2"))
    assert kept.count("characters clipped") == 2
    assert TOKEN[:9] not in kept and TOKEN[-9:] not in kept


def test_secrets_are_counted_once_and_the_settings_are_honoured(agent, home, transcript):
    hand_edit(home / "config.yaml", "schema", "secret_patterns: ['ACME-\\d+']\nschema")
    script = {"command": f'cd /\n{TOKEN}\nDB_PASSWORD="{TOKEN[8:24]}"'}
    write(transcript, said("user", "Use ACME-1234.", "1"), called("Bash", script, "2"))
    capture(agent, str(transcript), "compaction")
    assert "ACME-1234" not in archived(agent) and TOKEN[8:24] not in archived(agent)
    messages = str(history.timeline(agent, "pricing").data)
    assert "3 secrets masked" in messages

    hand_edit(home / "config.yaml", "schema", "mask_secrets: false\nschema")
    write(transcript, output(TOKEN, "3"))
    capture(agent, str(transcript), "session end")
    assert TOKEN in archived(agent)
