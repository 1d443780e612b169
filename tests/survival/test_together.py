import asyncio
import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from dossier_core.service import conflicts, sessions
from dossier_core.store import folder, locks
from tests.benchmarks.terminal import Terminal
from tests.conftest import LONG
from tests.support import (
    DOSSIER,
    append,
    body_of,
    create,
    hand_edit,
    hosted,
    refused,
    state,
    stdio_agent,
    tree,
)
from tests.tui.driver import running


async def test_the_app_servers_commands_and_hooks_write_at_once(ctx, home, cli, tmp_path):
    create(ctx)
    sessions.switch(ctx._replace(session_id="s"), "pricing")
    turns = range(40 if LONG else 4)

    async def server(name):
        async with stdio_agent(home) as agent:
            for n in turns:
                finding = {"heading": "Findings", "append": f"- {name} {n}."}
                await agent("save", id="pricing", sections=[finding])

    def commands():
        for n in turns:
            cli("save", "pricing", "--append", "Findings", "--from-file", "-", stdin=f"- cli {n}.")

    def hooks():
        transcript = tmp_path / "transcript"
        payload = json.dumps({"session_id": "s", "transcript_path": str(transcript)})
        for n in turns:
            with transcript.open("a") as file:
                print(json.dumps({"type": "user", "message": {"content": f"turn {n}"}}), file=file)
            cli("hook", "pre-compaction", stdin=payload)

    async with running(home, serve=True) as ui:

        async def person():
            for n in turns:
                await ui.type(f"dapp {n}.", "enter")

        await ui.press("enter")
        await ui.sees("● MCP")
        await asyncio.gather(
            person(),
            server("a"),
            server("b"),
            asyncio.to_thread(commands),
            asyncio.to_thread(hooks),
        )
    body = body_of(ctx)
    assert all(body.count(f" {name} {n}.") == 1 for name in ("a", "b", "cli", "app") for n in turns)
    assert len(state(ctx).artifacts) == len(turns)


def test_a_stuck_lock_ends_in_a_message(ctx, home, monkeypatch):
    create(ctx)
    monkeypatch.setattr(locks, "PATIENCE", 0.05)
    with locks.exclusive(home / "pricing/.lock", 0), refused("store_busy", "pricing/.lock"):
        assert state(ctx).revision
        append(ctx, "- Blocked.")


def test_a_hand_edit_while_a_save_is_prepared_is_merged(ctx, home, monkeypatch):
    create(ctx)
    keep, edits = folder.Folder.keep, [("Drafted", "By hand")]

    def keep_and_edit(self, *args, **kwargs):
        keep(self, *args, **kwargs)
        if edits:
            hand_edit(self.file, *edits.pop())

    monkeypatch.setattr(folder.Folder, "keep", keep_and_edit)
    append(ctx, "- Saved.")
    assert "By hand" in body_of(ctx) and body_of(ctx).count("- Saved.") == 1


def test_a_hand_edit_at_the_instant_of_the_commit_is_kept_as_a_conflict(ctx, home, monkeypatch):
    create(ctx)
    replace = os.replace

    def edit_and_replace(source, target):
        if target.name == "dossier.md":
            hand_edit(target, "Drafted", "By hand")
        replace(source, target)

    monkeypatch.setattr(os, "replace", edit_and_replace)
    assert "hand edit landed" in append(ctx, "- Saved.").warnings[0]
    conflict = state(ctx).conflicts[0]
    assert "By hand" in conflicts.show_conflict(ctx, "pricing", conflict).data.proposed_body


async def test_the_app_says_when_watching_fails_or_the_store_vanishes_and_recovers(
    ctx, home, tmp_path, monkeypatch, caplog
):
    def no_watches(*_, **__):
        raise OSError("inotify watch limit reached")

    monkeypatch.setattr("watchfiles.watch", no_watches)
    create(ctx)
    async with running(home, serve=True) as ui:
        await ui.press("enter")
        await ui.sees("File watching failed", "● MCP")
        hand_edit(home / "pricing/dossier.md", "name: Pricing", "name: Polled")
        await ui.sees("Polled")
        home.rename(tmp_path / "away")
        await ui.sees("is gone", "No topics here", "MCP off")
        (tmp_path / "away").rename(home)
        shutil.rmtree(ctx.store.cache, ignore_errors=True)
        await ui.sees("is back", "Polled", "● MCP")


def test_the_real_terminal_hands_over_to_an_editor_and_comes_back(ctx, cli):
    create(ctx)
    with Terminal(cli.env | {"EDITOR": "perl -pi -e s/Drafted/Edited/"}) as terminal:
        for text, keys in (
            ("Unassigned", ""),
            ("Priority", "\r"),
            ("Drafted", "\r"),
            ("Edited", "e"),
        ):
            terminal.wait_for(text, keys, patience=30)
    assert "Edited." in body_of(ctx) and terminal.process.returncode == 0


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not enforce a cap on memory")
@pytest.mark.parametrize(
    ("args", "size", "limit"),
    [
        (["link", "pricing", "--from-file"], 2**30 + 1, "1 GB"),
        (["promote", "Huge", "--distilled-file"], 2**30, "16 MB"),
        (["import"], 2**30, "16 MB"),
        (["show"], 2**30, "16 MB"),
    ],
)
def test_limits_are_refused_under_a_cap_on_memory(ctx, home, cli, args, size, limit):
    create(ctx)
    before = tree(home / "pricing")
    (home / "huge").mkdir()
    file = home / "huge/dossier.md"
    file.touch()
    os.truncate(file, size)
    done = subprocess.run(
        [DOSSIER, *args, "huge" if args == ["show"] else file],
        env=cli.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20)),
    )
    assert done.returncode == 1
    assert f"limit of {limit}" in done.stderr
    assert tree(home / "pricing") == before


async def test_oversized_requests_and_values_are_refused_by_name(ctx, home):
    create(ctx)
    before = tree(home / "pricing")
    async with stdio_agent(home) as agent:
        long_field = await agent.error("update", id="pricing", next_action="x" * 300_000)
        assert "256 KB" in long_field["message"]
        long_body = await agent.error(
            "promote", name="N", distilled_state_markdown="x" * (17 << 20)
        )
        assert "16 MB" in long_body["message"]
    async with hosted(home):
        endpoint = json.loads((home / ".run/endpoint.json").read_text())
        host = endpoint["url"].split("/")[2]
        reader, writer = await asyncio.open_connection(*host.split(":"))
        head = f"POST /mcp HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {endpoint['token']}"
        writer.write(f"{head}\r\nContent-Length: {65 << 20}\r\n\r\n".encode())
        assert b" 413 " in await reader.readuntil(b"64 MB")
        writer.close()
    assert tree(home / "pricing") == before


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# Mine\r\nToken_Target: 5,000\r\n\r\nother: x",
        "token_target:\t5000  # é 🙂\rother: x\r",
    ],
)
def test_a_config_as_people_save_it_is_read_and_its_other_keys_kept(home, cli, text):
    home.mkdir()
    (home / "config.yaml").write_bytes(text.encode())
    cli("promote", "Pricing")
    assert cli.json("show", "pricing")["frontmatter"]["token_target"] == 5000
    assert (home / "config.yaml").read_bytes().startswith(text.encode())
