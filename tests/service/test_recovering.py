import re
import shlex

import pytest

from dossier_core.service import history
from dossier_core.service.listing import list_dossiers
from dossier_core.store.folder import Folder
from tests.support import BODY, POSTGRES, append, body_of, create, refused, state, stdio_agent, tree
from tests.tui.driver import running

DAMAGE = {
    "bad YAML": b"---\nstatus: [oops\n---\nMy edit.\n",
    "not UTF-8": b"---\nname: Caf\xe9\n---\nMy edit.\n",
    "emptied": b"",
}


@pytest.fixture
def file(ctx, home):
    create(ctx)
    append(ctx, "- Two.")
    return home / "pricing/dossier.md"


def advised_command(report):
    return shlex.split(re.search(r"`dossier (restore [^`]+)`", report)[1])


@pytest.mark.parametrize("content", DAMAGE.values(), ids=DAMAGE)
def test_doctor_s_advice_restores_an_unreadable_file_and_keeps_its_bytes(ctx, cli, file, content):
    good = state(ctx)
    file.write_bytes(content)
    listed = cli("history", "pricing")
    assert good.revision[:12] in listed.stdout and "dossier.md, line" in listed.stderr
    assert "+- Two." in cli("diff", "pricing").stdout
    restored = cli(*advised_command(cli("doctor", code=1).stdout))
    [kept] = file.parent.glob("dossier.unreadable*")
    assert kept.read_bytes() == content and str(kept) in restored.stderr
    assert body_of(ctx) == good.distilled_state
    assert kept.name in cli("doctor").stdout
    assert kept.name in history.timeline(ctx, "pricing").data[0].changes[0]


def test_a_missing_file_is_named_in_listings_and_restored(ctx, cli, file):
    file.unlink()
    assert list_dossiers(ctx).warnings == [f"pricing cannot be read: {file} is missing"]
    assert cli(*advised_command(cli("doctor", code=1).stdout)).stderr == ""
    assert "- Two." in body_of(ctx) and not list_dossiers(ctx).warnings


def test_a_topic_that_only_the_go_tool_wrote_is_restored(go, cli, home):
    (home / POSTGRES / "dossier.md").write_bytes(DAMAGE["bad YAML"])
    cli(*advised_command(cli("history", POSTGRES).stderr))
    assert body_of(go, POSTGRES).startswith("# Postgres")


def test_without_a_history_there_is_advice_and_nothing_changes(ctx, home):
    (home / "notes").mkdir()
    (home / "notes/dossier.md").write_text("No frontmatter.")
    before = tree(home)
    assert "by hand" in history.timeline(ctx, "notes").warnings[0]
    with refused("not_found", "no readable version"):
        history.restore(ctx, "notes", "current")
    assert tree(home) == before


def test_an_edit_during_the_restore_is_not_overwritten(ctx, file, monkeypatch):
    file.write_bytes(b"Broken")
    copy_aside = Folder._copy_aside

    def copy_and_edit(folder, source):
        kept = copy_aside(folder, source)
        file.write_bytes(b"Being mended")
        return kept

    monkeypatch.setattr(Folder, "_copy_aside", copy_and_edit)
    with refused("store_busy"):
        history.restore(ctx, "pricing", "current")
    assert file.read_bytes() == b"Being mended"


async def test_an_agent_restores_an_earlier_version_by_id(ctx, home, file):
    dossier_id = ctx.store.locate("pricing").read().id
    file.write_bytes(DAMAGE["bad YAML"])
    async with stdio_agent(home) as agent:
        first = (await agent("history", id=dossier_id))[-1]["revision"]
        reply = await agent.reply("history", id=dossier_id, action="restore", revision=first)
    assert "is kept as" in reply["warnings"][0] and body_of(ctx) == BODY


async def test_the_app_restores_from_the_unreadable_row(ctx, home, file):
    file.write_bytes(DAMAGE["bad YAML"])
    async with running(home) as ui:
        await ui.press("enter")
        await ui.sees("h can restore it")
        await ui.press("h")
        await ui.sees("edited Findings", "+- Two.")
        assert "latest 300" not in ui.text
        await ui.press("R")
        await ui.sees("may hold someone's edit")
    assert "- Two." in body_of(ctx)
