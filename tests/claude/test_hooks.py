import io
import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.claude.hooks import EVENTS, units
from dossier_core.claude.transcript import TranscriptReader
from dossier_core.model import citations, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.resources import asset
from dossier_core.service import context_files, creating, sessions
from dossier_core.store.archive import load
from tests.support import BODY, DATA, DOSSIER, append, create, hand_edit, refused, save, state, tree


def record(role, content, uuid, **more):
    return json.dumps({"type": role, "uuid": uuid, "message": {"content": content}, **more}) + "\n"


@pytest.fixture
def transcript(tmp_path):
    return tmp_path / "transcript.jsonl"


@pytest.fixture
def hook(cli, transcript):
    def run(name, session="s1", **payload):
        sent = {"session_id": session, "transcript_path": str(transcript), **payload}
        return cli("hook", name, stdin=json.dumps(sent)).stdout

    return run


@pytest.fixture
def agent(ctx):
    create(ctx)
    bound = ctx._replace(session_id="s1", actor="agent")
    sessions.resume(bound, "pricing")
    return bound


def archived(ctx, ref="pricing"):
    return [load(artifact.path).text() for artifact in state(ctx, ref).artifacts]


def test_an_unbound_start_is_one_short_line_and_nothing_for_an_empty_store(ctx, hook):
    assert hook("session-start") == ""
    for number in range(30):
        create(ctx, f"{number} " + "🙂 long " * 40)
    line = hook("session-start")
    assert units(line) <= 400
    assert line.count("\n") == 1
    assert "30 open topics (0 🙂" in line
    assert "dossier_session" in line


def test_a_bound_start_gives_the_state_or_the_call_for_it(agent, hook):
    assert BODY in hook("session-start") and "# Operating instructions" in hook("session-start")
    append(agent, "🙂" * 5000)
    output = hook("session-start", source="compact")
    assert units(output) < 10_000 and "Call dossier_session" in output and "Seats" not in output
    with refused("invalid_input", "not seen"):
        save(agent, body="From memory.")


def test_captures_are_readable_and_hold_nothing_twice(agent, hook, transcript):
    thought = [
        {"type": "thinking", "thinking": "SECRET"},
        {"type": "tool_use", "name": "Bash", "input": {"c": "ls"}},
    ]
    result = [{"type": "tool_result", "content": "start" + "x" * 9000 + "end"}]
    first = (
        record("user", "Why?", "1")
        + record("assistant", thought, "2")
        + record("user", result, "3")
    )
    last = record("assistant", [{"type": "text", "text": "Because."}], "4")
    transcript.write_text(first + '{"type": "attachment", "text": "SECRET"}\n' + last[:20])
    hook("pre-compaction")
    with transcript.open("a") as file:
        file.write(last[20:])
    hook("session-end"), hook("session-end")
    one, two = archived(agent)
    assert one.startswith('[user] Why?\n\n[tool call] Bash {"c": "ls"}\n\n[tool result] start')
    assert "7,008 characters clipped" in one and one.endswith("end\n\n") and "SECRET" not in one
    assert two == "[assistant] Because.\n\n"

    sessions.switch(agent._replace(session_id="fork"), "pricing")
    transcript.write_text(first + last + record("user", "Forked.", "5"))
    hook("session-end", "fork")
    assert archived(agent)[2] == "[user] Forked.\n\n"


def test_an_unbound_session_is_never_captured(ctx, home, hook, transcript):
    create(ctx)
    transcript.write_text(record("user", "Private.", "1"))
    before = tree(home)
    assert [hook(name) for name in ("stop", "pre-compaction", "session-end")] == [""] * 3
    assert tree(home) == before


def test_a_session_that_is_left_before_its_first_turn_leaves_no_gap(agent, hook):
    hook("session-end")
    later = agent._replace(session_id="s2")
    assert sessions.resume(later, "pricing").warnings == []


def test_a_missing_transcript_is_audited_and_said_at_the_next_resume(agent, hook):
    hook("stop")
    hook("session-end")
    later = agent._replace(session_id="s2")
    assert "was not archived" in sessions.resume(later, "pricing").warnings[0]
    append(later, "- Caught up.")
    assert not sessions.resume(later).warnings


def test_stop_asks_once_per_stretch_without_a_save(agent, home, hook):
    hand_edit(home / "config.yaml", "schema", "save_reminder_turns: 2\nschema")
    assert [bool(hook("stop")) for _ in range(5)] == [False, True, False, False, False]
    append(agent, "- Saved.")
    assert not hook("stop") and not hook("stop") and not hook("stop", stop_hook_active=True)
    reminder = json.loads(hook("stop"))
    assert "decision" not in reminder
    assert "2 turns without a save" in reminder["hookSpecificOutput"]["additionalContext"]
    append(agent, "- Saved.")
    hand_edit(home / "config.yaml", "turns: 2", "turns: 0")
    assert not any(hook("stop") for _ in range(4))


@pytest.mark.parametrize("name", EVENTS)
def test_hooks_never_fail_or_hang(agent, cli, home, name):
    real = (DATA / "hook-payloads/Stop.json").read_text()
    for sent in (
        "",
        "not json",
        real,
        '{"session_id": "../../x"}',
        '{"session_id": "s1", "transcript_path": 5}',
    ):
        with subprocess.Popen(
            [DOSSIER, "hook", name], env=cli.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as p:
            p.stdin.write(sent.encode())
            p.stdin.flush()
            assert p.wait(30) == 0  # with stdin still open
    (home / "config.yaml").write_text("a: [")
    cli("hook", name, stdin='{"session_id": "s1"}')


KEYS = st.sampled_from(["type", "text", "content", "message", "uuid", "input", "name"])
WORDS = (
    st.sampled_from(["user", "text", "tool_use", "tool_result", "\0\ud800"])
    | st.none()
    | st.integers()
)
values = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner)
)


@given(values, st.binary(max_size=20))
def test_no_record_stops_the_transcript_reader(content, noise):
    data = (
        record("user", content, "1").encode()
        + noise
        + b"\n"
        + record("user", "Last.", "2").encode()
    )
    reader = TranscriptReader(io.BytesIO(data), set())
    text = "".join(reader)
    assert text.endswith("[user] Last.\n\n")
    assert b"\0" not in text.encode()
    assert reader.offset == len(data)


def test_the_guides_examples_hold_up_in_the_real_parser(ctx):
    good, bad = re.findall(r"```markdown\n(.*?)```", asset("context/guide.md"), re.DOTALL)
    log = NewArtifact("Log", "1\n2\n3\n4\n", ref="log")
    assert not creating.create(ctx, creating.NewDossier("Good", good, artifacts=[log])).warnings
    body = state(ctx, "good").distilled_state
    assert tuple(section.heading for section in sections.split(body)[1:]) == sections.STANDARD
    assert [
        bool(citations.find_all(sections.items(text, "Decisions")[0])) for text in (body, bad)
    ] == [True, False]


def test_an_upgrade_refreshes_context_files_unless_they_were_edited(ctx, home, monkeypatch):
    context_files.refresh(ctx)
    (home / "context/guide.md").write_text("Mine.")
    monkeypatch.setattr(context_files, "asset", lambda _: "Upgraded.")
    assert context_files.refresh(ctx).data == ["instructions.md"]
    assert [context_files.text_of(ctx, name) for name in ("guide.md", "instructions.md")] == [
        "Mine.",
        "Upgraded.",
    ]
