import json
import subprocess
import sys

import pytest

from dossier_core.service import sessions
from dossier_core.store.sessions import SessionFile, sessions_of
from tests.claude.test_hooks import archived, record
from tests.support import BODY, append, body_of, create, refused, save, state

BRANCHED = {"forkedFrom": {"sessionId": "parent"}}
FORKED = {"requestSessionId": "parent"}


@pytest.fixture
def hook(cli, tmp_path):
    def run(name, session, **payload):
        path = tmp_path / f"{session}.jsonl"
        sent = {"session_id": session, "transcript_path": str(path), **payload}
        done = cli("hook", name, stdin=json.dumps(sent))
        assert not done.stderr
        return done.stdout

    return run


@pytest.fixture
def parent(ctx):
    create(ctx)
    agent = ctx._replace(session_id="parent", actor="agent")
    sessions.resume(agent, "pricing")
    return agent


def test_a_branch_is_greeted_with_its_parents_state(parent, hook, tmp_path):
    older = record("user", "Older.", "1", forkedFrom={"sessionId": "grandparent"})
    (tmp_path / "fork.jsonl").write_text(older + record("user", "Why?", "2", **BRANCHED) + '{"ty')
    assert BODY in hook("session-start", "fork", source="fork")


def test_a_fork_of_an_unbound_session_is_never_captured(ctx, hook, tmp_path):
    create(ctx)
    (tmp_path / "fork.jsonl").write_text(record("user", "Private.", "1", **BRANCHED))
    assert hook("session-start", "fork", source="fork") == ""
    sessions.switch(ctx._replace(session_id="parent"), "pricing")
    hook("session-end", "fork")
    assert not archived(ctx)


@pytest.mark.parametrize("parent_went_on", [False, True])
def test_a_fork_saves_on_its_parents_read_only_if_it_shared_it(
    parent, hook, tmp_path, parent_went_on
):
    hook("session-start", "fork", source="fork")
    if parent_went_on:
        sessions.resume(parent, "pricing")
    (tmp_path / "fork.jsonl").write_text(record("assistant", "Shared.", "1", **FORKED))
    hook("stop", "fork")
    fork = parent._replace(session_id="fork")
    assert sessions.active(fork).data.slug == "pricing"
    if parent_went_on:
        with refused("base_revision_required"):
            save(fork, body="Rewritten.")
    else:
        save(fork, body="Rewritten.")
        assert body_of(fork).strip() == "Rewritten."


def test_what_a_subagent_read_is_not_the_base_of_its_parents_save(ctx, parent):
    append(ctx, "- From someone else.")
    sessions.resume(parent._replace(agent_id="a1"))
    save(parent, body=BODY.replace("Drafted.", "Sent."))
    assert "- From someone else." in body_of(ctx)
    assert "Sent." in body_of(ctx)


def test_the_switch_command_archives_to_the_topic_that_is_left(parent, cli, hook, tmp_path):
    create(parent, "Hiring")
    hook("session-start", "parent")
    (tmp_path / "parent.jsonl").write_text(record("user", "On prices.", "1"))
    cli("switch", "hiring", "--session", "parent")
    hook("session-end", "parent")
    assert archived(parent) == ["[user] On prices.\n\n"]
    assert not archived(parent, "hiring")


def test_a_session_of_an_earlier_release_is_listed_by_when_it_was_bound(parent, home):
    dossier_id = state(parent).frontmatter.id
    SessionFile(home, "old").update({"dossier_id": dossier_id, "bound_at": "2020-01-02T03:04:05Z"})
    (home / "sessions/damaged.json").write_text("{")
    newest, oldest = sessions_of(parent.store, dossier_id)
    assert (newest.session_id, oldest.session_id) == ("parent", "old")
    assert oldest.last_active.year == 2020


def test_an_unbound_stop_loads_no_settings_use_case_or_command_line(parent, cli):
    program = "import sys, dossier_tui.cli.main as m; m.main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, "hook", "stop"],
        env=cli.env,
        input='{"session_id": "unbound"}',
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(done.stdout.split())
    assert "dossier_core.claude.unbound" in loaded
    heavy = {"click", "yaml", "hashlib", "typing", "dossier_core.store.root"}
    assert not loaded & heavy
