import os

from dossier_core.service.syncing import notices
from dossier_core.sync import schedule
from tests.support import Cli, append, create
from tests.sync.machines import bare


def test_two_machines_are_connected_synced_and_disconnected(ctx, cli, tmp_path):
    url = bare(tmp_path)
    create(ctx)
    assert f"Connected to {url}" in cli("sync", "connect", url).stdout
    desktop = Cli(tmp_path / "desktop")
    assert desktop.data("sync", "connect", url)["name"] == "personal"

    append(ctx, "- From the laptop.")
    assert "1 change waiting" in cli("sync", "status").stdout
    assert cli("sync").stdout == "Your machines: sent 1 change\n"
    [remote] = desktop.data("sync")
    assert remote["received"] == 1
    assert "From the laptop." in desktop("show", "pricing").stdout

    assert "Every topic stays here" in cli("sync", "disconnect").stdout
    assert "Sync is not set up" in cli("sync").stdout


def test_sync_exits_1_if_a_remote_was_not_reached_and_still_does_the_rest(ctx, cli, tmp_path):
    cli("sync", "connect", bare(tmp_path))
    team_url = bare(tmp_path, "team")
    cli("sync", "connect", team_url, "--team", "platform")
    os.rename(team_url, f"{team_url}.away")
    create(ctx)
    schedule.note_end(ctx.store, reached=False)
    notices.keep(ctx, ["A topic was renamed."])

    done = cli("sync", code=1)
    assert "Your machines: sent" in done.stdout
    assert "Team platform: could not sync; last synced" in done.stdout
    assert "There is no repository" in done.stdout
    assert "A topic was renamed." in done.stderr
    assert schedule.read(ctx.store).failures == 0

    assert cli("sync", "--json", "status").stdout == cli("sync", "status", "--json").stdout
    completed = cli(_DOSSIER_COMPLETE="line_complete", COMP_LINE="dossier sync disconnect pl")
    assert completed.stdout.split() == ["plain", "platform"]
