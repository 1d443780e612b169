import os
import shutil

import pytest

from dossier_core.service.syncing import background, notices
from dossier_core.store import config
from dossier_core.sync import schedule
from dossier_core.sync.schedule import Schedule
from tests.gits import git
from tests.support import Cli, append, create, eventually, soon, stdio_agent
from tests.sync.machines import Machine, bare, settle
from tests.tui.driver import running

HANGING_GIT = """\
#!/bin/sh
case " $* " in *" fetch "* | *" ls-remote "* | *" push "*)
  echo $PPID >> "{folder}/callers"
  while [ -e "{folder}/hang" ]; do sleep 0.05; done
esac
exec "{git}" "$@"
"""


class HangingGit:
    """Whatever would reach the remote waits until `release`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "hang").touch()
        (folder / "callers").touch()
        (folder / "git").write_text(HANGING_GIT.format(folder=folder, git=shutil.which("git")))
        (folder / "git").chmod(0o755)

    def rounds(self):
        return set((self.folder / "callers").read_text().split())

    def release(self):
        (self.folder / "hang").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(background, "_TICK", 0.05)


@pytest.fixture
def url(tmp_path):
    return bare(tmp_path)


@pytest.fixture
def laptop(tmp_path, url):
    machine = Machine(tmp_path, "laptop")
    create(machine.ctx)
    machine.connect(url)
    yield machine
    machine.close()


@pytest.fixture
def hanging(tmp_path, laptop, monkeypatch):
    hanging = HangingGit(tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{hanging.folder}:{os.environ['PATH']}")
    yield hanging
    hanging.release()


def pushed(url):
    return git(url, "log", "-p", "dossier")


async def choose(ui, command):
    await ui.until(lambda: ui.app.syncing.remotes)
    await ui.press("ctrl+p")
    await ui.paste(command, "enter")


def set_interval(machine, seconds):
    config.update(machine.ctx.store.config_path, {"sync_seconds": seconds})


def test_a_round_is_due_after_a_write_or_the_interval():
    last = Schedule(began=100.0, writes="a", ended=101.0)
    assert not last.is_due(now=160, writes="a", interval=60)
    assert last.is_due(now=161, writes="a", interval=60)
    assert last.is_due(now=102, writes="b", interval=60)


def test_a_clock_that_is_set_back_holds_no_round_up():
    assert Schedule(began=9000.0, writes="a").is_due(now=100, writes="a", interval=60)


@pytest.mark.parametrize(("failures", "pause"), [(1, 10), (2, 20), (4, 80), (5000, 600)])
def test_failed_rounds_are_tried_again_ever_less_often(failures, pause):
    last = Schedule(writes="a", failures=failures)
    assert not last.is_due(now=pause - 1, writes="b", interval=1)
    assert last.is_due(now=pause, writes="a", interval=9999)


def test_a_notice_is_told_once_however_many_rounds_repeat_it(ctx):
    notices.keep(ctx, ["Renamed.", "Renamed."])
    assert notices.take_untold(ctx) == ["Renamed."]
    notices.keep(ctx, ["Renamed.", "Joined again."])
    assert notices.take_untold(ctx) == ["Joined again."]
    assert [notice.text for notice in notices.recent(ctx)] == ["Renamed.", "Joined again."]


@pytest.mark.parametrize("damage", ["{", '{"notices": 3}', '{"notices": [{"at": "x"}, 1]}'])
def test_damaged_notices_are_begun_again(ctx, damage):
    (ctx.store.place(".local") / "sync-notices.json").write_text(damage)
    notices.keep(ctx, ["Renamed."])
    assert notices.take_untold(ctx) == ["Renamed."]


def test_processes_that_share_a_store_start_one_round_between_them(laptop, hanging):
    several = [background.Background(laptop.ctx.store) for _ in range(4)]
    for each in several:
        each.start()
    eventually(hanging.rounds)
    assert sum(each.busy for each in several) == 1
    hanging.release()
    eventually(lambda: not any(each.busy for each in several))
    for each in several:
        each.stop()
    assert len(hanging.rounds()) == 1


def test_an_interval_of_zero_sends_nothing_even_at_exit(laptop):
    set_interval(laptop, 0)
    keeper = background.Background(laptop.ctx.store)
    keeper.start()
    append(laptop.ctx, "- Stays here.")
    keeper.stop()
    assert schedule.read(laptop.ctx.store) == Schedule()


async def test_an_edit_crosses_between_two_open_apps_with_no_key_pressed(tmp_path, laptop, url):
    desktop = Machine(tmp_path, "desktop")
    desktop.connect(url)
    settle(laptop, desktop)
    set_interval(desktop, 1)
    async with running(desktop.home, sync=True, topic="pricing") as there:
        async with running(laptop.home, sync=True, topic="pricing") as here:
            await here.press("n")
            await here.paste("Call the bank", "enter")
            await there.sees("→ Call the bank")
        await there.sees("synced")
    desktop.close()


async def test_a_git_that_hangs_holds_up_no_key_save_hook_or_quit(laptop, url, hanging):
    async with running(laptop.home, sync=True, topic="pricing") as ui:
        await ui.until(hanging.rounds)
        await ui.press("n")
        await ui.paste("Call the bank", "enter")
        await ui.sees("→ Call the bank", "1 waiting")
        cli = Cli(laptop.home)
        cli("hook", "session-start", stdin='{"session_id": "s1"}', PATH=os.environ["PATH"])
        assert "1 change waiting" in cli("sync", "status", PATH=os.environ["PATH"]).stdout
    assert "Call the bank" not in pushed(url)
    hanging.release()
    await soon(lambda: "Call the bank" in pushed(url))


async def test_the_stdio_server_sends_an_agents_save(laptop, url):
    async with stdio_agent(laptop.home) as agent:
        await agent("update", id="pricing", next_action="Call the bank")
        await soon(lambda: "Call the bank" in pushed(url))


async def test_an_app_shows_no_sync_until_its_store_is_connected(ctx, home, url, cli):
    create(ctx)
    async with running(home, sync=True, topic="pricing") as ui:
        await ui.press("ctrl+p")
        await ui.type("sync")
        assert "Sync now" not in ui.text
        await ui.press("escape")
        assert "sync" not in ui.text.lower()

        cli("sync", "connect", url)
        await ui.sees("synced")
        append(ctx, "- Sent unasked.")
        await ui.until(lambda: "Sent unasked." in pushed(url))


async def test_sync_now_says_what_is_wrong_and_then_that_it_worked(laptop, url):
    os.rename(url, f"{url}.away")
    async with running(laptop.home) as ui:
        await choose(ui, "Sync now")
        await ui.sees("sync problem", "There is no repository")
        ui.app.clear_notifications()
        await choose(ui, "sync status")
        await ui.sees("Your machines", "There is no repository")

        os.rename(f"{url}.away", url)
        await ui.press("ctrl+r")
        await ui.sees("Synced")
        assert "There is no repository" not in ui.text


async def test_what_a_round_said_while_the_app_was_closed_is_told_once(laptop):
    notices.keep(laptop.ctx, ["A topic was renamed."])
    async with running(laptop.home) as ui:
        await ui.sees("A topic was renamed.")
    async with running(laptop.home) as ui:
        await ui.sees("synced")
        await choose(ui, "sync status")
        await ui.sees("Lately")
        assert ui.text.count("A topic was renamed.") == 1
        await ui.press("ctrl+l")
        assert "A topic was renamed." not in ui.text
