import pytest

from dossier_core.service import doctor
from dossier_core.service.context import Context
from dossier_core.service.syncing import connecting, rounds, status
from dossier_core.store.root import Store
from dossier_core.sync import remotes
from tests.gits import commit_all, git
from tests.support import create, refused, tree
from tests.sync.machines import bare, remote_paths


def test_a_store_that_never_connects_sees_nothing_of_sync(ctx, home):
    before = tree(home)
    assert rounds.sync(ctx).data == status.status(ctx).data == []
    assert tree(home) == before


def test_connecting_creates_the_store_but_only_if_the_remote_answers(machine, url, home):
    laptop = machine("laptop")
    create(laptop.ctx)
    laptop.connect(url)
    ctx = Context(Store(home), "cli")
    with refused("io_error", "no repository"):
        connecting.connect(ctx, f"{url}.mistyped")
    assert not home.exists()
    assert connecting.connect(ctx, url).data.received == 1
    assert (home / "pricing/dossier.md").exists()
    ctx.store.catalog.close()


@pytest.mark.parametrize(("first", "second"), [("", "core"), ("core", "")])
def test_a_remote_of_the_other_kind_is_refused(machine, url, first, second):
    machine("one").connect(url, first)
    other = machine("other")
    create(other.ctx)
    before = tree(other.home)
    with refused("invalid_input", "--team"):
        other.connect(url, second)
    assert tree(other.home) == before
    assert remote_paths(url) == ["dossier.json"]


def test_a_projects_repository_never_gets_a_whole_store(machine, url, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    commit_all(project)
    git(project, "push", url, "main")
    laptop = machine("laptop")
    with refused("invalid_input", "is not empty"):
        laptop.connect(url)
    assert [warning.code for warning in laptop.connect(url, "core").warnings] == ["sync_not_empty"]


def test_one_repository_has_one_name_however_it_is_spelt(machine, url, tmp_path):
    laptop = machine("laptop")
    laptop.connect(url, "Core")
    assert laptop.connect(url, "core").data.name == "Core"
    for address, name in [(url, "b"), (f"file://{url}", "b"), (bare(tmp_path, "other"), "core")]:
        with refused("invalid_input", "already connected as Core"):
            laptop.connect(address, name)
    assert len(remotes.all(laptop.home)) == 1


@pytest.mark.parametrize("name", ["Personal", "../up", " ", ".hidden"])
def test_a_team_needs_a_plain_name(machine, url, name):
    with refused("invalid_input", "name"):
        machine("laptop").connect(url, name)


def test_disconnecting_keeps_every_topic_and_says_what_had_not_gone(pair):
    laptop, _ = pair
    topic = create(laptop.ctx)
    with refused("not_found", "Connected: personal"):
        connecting.disconnect(laptop.ctx, "core")
    [warning] = connecting.disconnect(laptop.ctx).warnings
    assert warning.startswith("1 change")
    assert laptop.folders() == {topic.id: "pricing"}
    assert status.status(laptop.ctx).data == []
    assert not any((laptop.home / ".local/clones").iterdir())


def test_doctor_names_a_remote_that_stopped_working(pair, url, tmp_path):
    laptop, _ = pair
    assert doctor.examine(laptop.ctx) == []
    (tmp_path / "remote.git").rename(tmp_path / "away")
    rounds.sync(laptop.ctx)
    [finding] = doctor.examine(laptop.ctx)
    assert (finding.check, finding.subject) == ("sync", "personal")
    assert url in finding.message
