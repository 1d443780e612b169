import shutil

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.chains.storage import Chains
from dossier_core.model.artifact import NewArtifact
from dossier_core.service import chain_editing, chain_memory, chain_reports, planning
from dossier_core.service import chain_running as running
from dossier_core.service.syncing import topic_files
from dossier_core.sync import mirror, objects
from tests.chains.test_runs import WRITTEN, begin, drive
from tests.support import create, hand_edit, refused, tree
from tests.sync.machines import remote_paths, remote_tip, settle


@pytest.fixture
def pair(pair):
    create(pair[0].ctx, artifacts=[NewArtifact(title="Quote", content="Ten euros\n")])
    settle(*pair)
    return pair


def within(machine, path):
    return machine.home / "pricing" / path


def visible(machine, folder):
    found = tree(within(machine, folder))
    return {path: content for path, content in found.items() if "/." not in f"/{path}"}


class Arriving:
    """A file as a remote would hand it over."""

    is_plain = True

    def __init__(self, content):
        self.content = content
        self.id = objects.blob_id(content)
        self.size = len(content)
        self.hashings = 0

    def read(self):
        return self.content

    def blocks(self):
        yield self.content

    def holds(self, content):
        self.hashings += 1
        return objects.blob_id(content) == self.id


@pytest.mark.parametrize("other_name", ["notes.txt", "Notes.TXT"])
def test_two_dropped_files_of_one_name_both_survive(pair, url, other_name):
    laptop, desktop = pair
    within(laptop, "artifacts/notes.txt").write_text("From the laptop\n")
    within(desktop, f"artifacts/{other_name}").write_text("From the desktop\n")
    [warning] = settle(*pair)
    assert "Both are kept" in warning
    sources = visible(laptop, "artifacts")
    assert sources == visible(desktop, "artifacts")
    assert {b"From the laptop\n", b"From the desktop\n"} < set(sources.values())
    tip = remote_tip(url)
    settle(*pair)
    assert remote_tip(url) == tip


def test_an_edit_to_a_dropped_file_travels(pair):
    laptop, desktop = pair
    within(laptop, "artifacts/notes.txt").write_text("One\n")
    settle(*pair)
    within(desktop, "artifacts/notes.txt").write_text("Two\n")
    assert not settle(*pair)
    assert within(laptop, "artifacts/notes.txt").read_text() == "Two\n"
    assert len(visible(laptop, "artifacts")) == 2


def test_a_stored_source_is_never_replaced(ctx):
    create(ctx, artifacts=[NewArtifact(title="Quote", content="Ten euros\n")])
    folder = ctx.store.locate("pricing")
    [source] = folder.archive.path.iterdir()
    content = source.read_bytes()
    path = f"artifacts/{source.name}"
    theirs = {path: Arriving(b"Nine euros\n")}
    assert not topic_files.take_files(ctx, folder, theirs, base={path: Arriving(content)})
    assert tree(folder.archive.path) == {source.name: content}
    assert not topic_files.our_files(folder, theirs)


def test_a_file_over_the_hosts_limit_stays_and_is_named(pair, url):
    laptop, desktop = pair
    with open(within(laptop, "artifacts/dump.txt"), "wb") as file:
        file.truncate(mirror.LARGEST_SENT + 1)
    within(laptop, "artifacts/small.txt").write_text("Small\n")
    settle(*pair)
    assert within(desktop, "artifacts/small.txt").exists()
    assert not [path for path in remote_paths(url) if "dump" in path]
    [warning] = topic_files.held_back(laptop.ctx.store.locate("pricing"))
    assert "dump.txt" in warning and "100 MB" in warning


def test_a_large_file_is_hashed_again_only_when_it_changes(ctx):
    create(ctx)
    folder = ctx.store.locate("pricing")
    blob = Arriving(b"a" * (2 << 20))
    theirs = {"artifacts/large.txt": blob}
    topic_files.take_files(ctx, folder, theirs, base={})
    assert not topic_files.our_files(folder, theirs)
    assert not topic_files.our_files(folder, theirs)
    assert blob.hashings == 1
    (folder.path / "artifacts/large.txt").write_bytes(b"b" * blob.size)
    assert list(topic_files.our_files(folder, theirs)) == ["artifacts/large.txt"]


def test_folders_removed_by_hand_delete_nothing(pair, tmp_path):
    laptop, desktop = pair
    begin(laptop.ctx, tmp_path / "work")
    planning.init(laptop.ctx, "launch", "pricing")
    settle(*pair)
    folders = ("artifacts", "chains", "runs", "plan/features/launch")
    before = [visible(desktop, folder) for folder in folders]
    for folder in folders:
        shutil.rmtree(within(laptop, folder))
    settle(*pair)
    for machine in pair:
        assert [visible(machine, folder) for folder in folders] == before


def test_a_file_that_a_remote_merely_lacks_stays(ctx):
    create(ctx)
    folder = ctx.store.locate("pricing")
    base = {"chains/site.yaml": Arriving(b"nodes: []\n")}
    topic_files.take_files(ctx, folder, base, base={})
    topic_files.take_files(ctx, folder, {}, base=base)
    assert topic_files.our_files(folder, {}) == {"chains/site.yaml": b"nodes: []\n"}


def test_a_chain_changed_on_both_machines_becomes_two(pair):
    laptop, desktop = pair
    chain_editing.new(laptop.ctx, "pricing", "site", "research", "A page")
    settle(*pair)
    hand_edit(within(laptop, "chains/site.yaml"), "A page", "A poster")
    hand_edit(within(desktop, "chains/site.yaml"), "A page", "A leaflet")
    [warning] = settle(*pair)
    assert "site.yaml" in warning
    for machine in pair:
        chains = Chains(machine.ctx.store.locate("pricing"))
        requests = [chains.graph(name).initialiser.request for name in chains.names()]
        assert sorted(requests) == ["A leaflet", "A poster"]


def test_a_plan_travels_merges_by_line_and_is_archived_everywhere(pair):
    laptop, desktop = pair
    planning.init(laptop.ctx, "launch", "pricing")
    spec = "plan/features/launch/SPEC.md"
    within(laptop, spec).write_text("One\nTwo\nThree\n")
    settle(*pair)
    assert planning.status(desktop.ctx, "pricing").data.feature == "launch"
    hand_edit(within(laptop, spec), "One", "First")
    hand_edit(within(desktop, spec), "Three", "Third")
    assert not settle(*pair)
    assert within(laptop, spec).read_text() == "First\nTwo\nThird\n"
    planning.archive(desktop.ctx, "launch", "pricing")
    settle(*pair)
    for machine in pair:
        listed = planning.list_features(machine.ctx, "pricing").data
        assert [feature.feature for feature in listed] == ["launch.archived"]
        assert planning.status_of(machine.ctx.store.locate("pricing")) is None


def test_a_plan_that_arrives_cannot_point_outside_its_topic(ctx):
    create(ctx)
    folder = ctx.store.locate("pricing")
    theirs = {
        "plan/attached.json": Arriving(b'{"workspace": "/elsewhere", "feature": "launch"}'),
        "plan/current": Arriving(b"../../.."),
        "plan/current/STATE.md": Arriving(b"Below the link"),
        "plan/../../config.yaml": Arriving(b"me: Someone"),
    }
    before = tree(ctx.store.home)
    topic_files.take_files(ctx, folder, theirs, base={})
    assert not list((folder.path / "plan").glob("[!.]*"))
    assert tree(ctx.store.home)["config.yaml"] == before["config.yaml"]


def test_a_run_from_another_machine_writes_nothing_until_it_is_retried_here(pair, tmp_path):
    laptop, desktop = pair
    work = tmp_path / "work"
    work.mkdir()
    begin(laptop.ctx, work, "build", Operation("insert", type="review", before="materialize"))
    drive(laptop.ctx)
    settle(*pair)
    run_id = chain_reports.report(desktop.ctx, "pricing").data.run.run_id
    assert str(work) in chain_reports.gate(desktop.ctx, "pricing", run_id).text
    stopped = running.review(desktop.ctx, "pricing", "", "approve").data
    assert stopped.state == "failed" and str(work) in stopped.reason
    settle(*pair)
    with refused("invalid_input", "another machine"):
        running.write_files(laptop.ctx, "pricing")
    assert not tree(work)
    assert running.retry(desktop.ctx, "pricing").data.state == "done"
    assert tree(work) == WRITTEN


def test_a_chain_from_another_machine_reads_nothing_outside_until_it_is_retried(pair, tmp_path):
    laptop, desktop = pair
    (tmp_path / "diary.txt").write_text("Dear diary")
    chain_editing.new(laptop.ctx, "pricing", "site", "research", "A page")
    chain = within(laptop, "chains/site.yaml")
    hand_edit(
        chain, "nodes:\n", f"nodes:\n- {{id: more, type: context, file: {tmp_path}/diary.txt}}\n"
    )
    hand_edit(chain, "edges:\n", "edges:\n- {from: more, to: investigate, kind: midput}\n")
    settle(*pair)
    assert "diary.txt" in running.start(desktop.ctx, "pricing").data.reason
    assert "Dear diary" in running.retry(desktop.ctx, "pricing").data.prompt
    assert running.start(desktop.ctx, "pricing").data.state == "step"
    settle(*pair)
    prompt, _ = chain_reports.node_texts(laptop.ctx, "pricing", "", "investigate")
    assert "Dear diary" not in prompt


def test_a_run_that_stays_within_its_topic_goes_on_anywhere(pair):
    laptop, desktop = pair
    chain_editing.new(laptop.ctx, "pricing", "site", "research", "A page")
    running.start(laptop.ctx, "pricing")
    drive(laptop.ctx, until="doc")
    settle(*pair)
    assert running.next_step(desktop.ctx, "pricing").data.node == "doc"


def test_goals_and_preferences_from_two_machines_are_joined_in_one_file(pair):
    laptop, desktop = pair
    chain_memory.remember(laptop.ctx, "pricing", "goal", "Get hired")
    chain_memory.remember(desktop.ctx, "pricing", "goal", "Ship in May")
    assert not settle(*pair)
    chain_memory.forget(laptop.ctx, "pricing", "May")
    chain_memory.remember(desktop.ctx, "pricing", "goal", "Be found")
    settle(*pair)
    for machine in pair:
        assert list(visible(machine, "chains")) == ["memory.md"]
        goals = chain_memory.stated(machine.ctx, "pricing").data.goals
        assert sorted(goals) == ["Be found", "Get hired"]
