"""What sync does in a large, watched store in which little happens."""

import pytest

from dossier_core.service.syncing import background, errand, status
from dossier_core.store import catalog, config
from dossier_core.sync import signatures
from tests.gits import git
from tests.support import append, create, eventually, hand_edit
from tests.sync.machines import Machine, bare


@pytest.fixture
def url(tmp_path):
    return bare(tmp_path)


@pytest.fixture
def laptop(tmp_path, url, monkeypatch):
    monkeypatch.setattr(catalog, "SMALL_STORE", 0)
    machine = Machine(tmp_path, "laptop")
    create(machine.ctx)
    create(machine.ctx, "Hiring", "Two roles are open.")
    machine.connect(url)
    machine.ctx.store.catalog.watched = True
    yield machine
    machine.close()


@pytest.fixture
def looked_at(monkeypatch):
    folders = []
    of_topic = signatures.of_topic

    def noting(folder):
        folders.append(str(folder).rpartition("/")[2])
        return of_topic(folder)

    monkeypatch.setattr(signatures, "of_topic", noting)
    return folders


def test_a_followed_status_looks_only_at_what_changed(laptop, looked_at):
    ctx = laptop.ctx
    follower = status.Follower()

    def waiting():
        looked_at.clear()
        [remote] = follower.statuses(ctx)
        return remote.waiting

    assert waiting() == 0
    assert (waiting(), looked_at) == (0, [])
    append(ctx, "- One more.")
    assert (waiting(), looked_at) == (1, ["pricing"])
    create(ctx, "Roadmap", "Three quarters.")
    assert waiting() == 2 == status.status(ctx).data[0].waiting
    assert errand.run(ctx)
    assert waiting() == 0
    assert "hiring" not in looked_at


def test_asking_for_news_looks_at_no_topic_unless_there_is_some(tmp_path, laptop, url, looked_at):
    desktop = Machine(tmp_path, "desktop")
    desktop.connect(url)
    assert errand.run(laptop.ctx)
    looked_at.clear()
    assert errand.run(laptop.ctx, if_news=True)
    assert not looked_at
    append(desktop.ctx, "- From the desktop.")
    assert errand.run(desktop.ctx)
    desktop.close()
    assert errand.run(laptop.ctx, if_news=True)
    assert "From the desktop." in laptop.ctx.store.locate("pricing").read().body


def test_asking_for_news_reports_a_remote_that_has_gone(tmp_path, laptop, url):
    [remote] = tmp_path.glob("*.git")
    remote.rename(tmp_path / "moved")
    assert not errand.run(laptop.ctx, if_news=True)
    assert status.status(laptop.ctx).data[0].problem


def test_a_hand_edit_goes_in_the_next_round_of_an_idle_store(laptop, url, monkeypatch):
    monkeypatch.setattr(background, "_TICK", 0.05)
    monkeypatch.setattr(background, "_TOPICS_A_SECOND", 1e-6)
    store = laptop.ctx.store
    config.update(store.config_path, {"sync_seconds": 1})
    keeper = background.Background(store)
    only_for_news = []
    start_round = keeper.start_round

    def noting(*, if_news=False):
        only_for_news.append(if_news)
        return start_round(if_news=if_news)

    monkeypatch.setattr(keeper, "start_round", noting)
    keeper.start()
    try:
        eventually(lambda: any(only_for_news))
        hand_edit(store.home / "hiring/dossier.md", "Two roles", "Nine roles")
        store.catalog.check(["hiring"])  # as the watcher does
        eventually(lambda: "Nine roles" in git(url, "log", "-p", "dossier"))
    finally:
        keeper.abandon()
