"""Three stores edit at random through every mishap, and end the same with nothing lost."""

import os
import re
from collections import Counter
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from dossier_core.service import conflicts
from dossier_core.service.syncing import sharing
from tests.conftest import LONG
from tests.support import append, create, tree
from tests.sync import edits, mishaps
from tests.sync.edits import TEAM
from tests.sync.machines import bare, remote_tip, settle
from tests.sync.world import World, disputed, in_question, seeded_ids, stated, topics

SEEDS = range(100 if LONG else 2)
STEPS = 60 if LONG else 30
MOST_PASSES = 4  # of a round on every machine, before all has to be quiet
CITED = re.compile(r"\[src:(art_\w+)")
MARKER = re.compile(rb"^(<{7}|={7}|>{7})", re.MULTILINE)
EVERYTHING = edits.WEIGHTS | mishaps.WEIGHTS
ADDITIONS = dict.fromkeys((edits.append, edits.add_question, edits.add_source, edits.add_ask), 8)
PEACEFUL = ADDITIONS | {edits.share: 2} | mishaps.HARMLESS


class Step(NamedTuple):
    action: object
    machine: int
    seed: int


def steps_for(seed, weights=EVERYTHING):
    random = Random(seed)
    actions = random.choices(list(weights), list(weights.values()), k=STEPS)
    return [Step(action, random.randrange(3), random.getrandbits(32)) for action in actions]


def play(folder, seed, steps):
    """Answers how many conflicts were open when all had come to rest."""
    with (
        seeded_ids(seed),
        closing(World(folder, desktop_joins_team=seed % 4 != 3)) as world,
    ):
        for step in steps:
            turn = world.turn(world.machines[step.machine], step.seed)
            print(turn.word, turn.machine.home.name, step.action.__name__)
            if step.action in edits.WEIGHTS:
                world.edit(step.action, turn)
            else:
                step.action(world, turn)
        check(world)
        were_open = sum(map(open_conflicts, world.machines))
        if were_open:
            settle_everything(world)
            check(world)
        assert not any(map(open_conflicts, world.machines))
    return were_open


def open_conflicts(machine):
    return len(conflicts.list_conflicts(machine.ctx).data)


def settle_everything(world):
    for machine in (world.laptop, world.teammate):
        for seed in range(open_conflicts(machine)):
            world.edit(edits.settle_conflict, world.turn(machine, seed))
        come_to_rest(world)


def check(world):
    come_to_rest(world)
    own_machines_are_alike(world)
    the_team_has_what_is_shared_and_no_more(world)
    nothing_is_lost(world)
    nothing_comes_back(world)
    nothing_is_doubled(world)
    for machine in world.machines:
        assert not machine.ctx.store.catalog.snapshot().unreadable
        assert [name for name, content in lasting(machine).items() if MARKER.search(content)] == []


def lasting(machine):
    """The store's files, without what is local or derived, or was left by a death."""
    found = {}
    for folder, subfolders, names in os.walk(machine.home):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            if not name.startswith(".") and name not in ("config.yaml", "library.md"):
                found[f"{folder}/{name}"] = Path(folder, name).read_bytes()
    return found


def come_to_rest(world):
    """Until a round on every machine has written nothing, to a store or to a remote."""

    def everything():
        return [*map(remote_tip, world.urls), *map(lasting, world.machines)]

    for _ in range(MOST_PASSES):
        before = everything()
        for machine in world.machines:
            world.sync(machine)
        if everything() == before:
            return
    pytest.fail("The rounds never fall quiet.")


def own_machines_are_alike(world):
    assert world.laptop.folders() == world.desktop.folders()
    assert world.laptop.revisions() == world.desktop.revisions()
    assert stated(world.laptop) == stated(world.desktop)
    on_desktop = topics(world.desktop)
    for topic_id, folder in topics(world.laptop).items():
        assert folder.conflicts.ids() == on_desktop[topic_id].conflicts.ids()
        assert set(folder.revisions()) == set(on_desktop[topic_id].revisions())
    pages = [tree(machine.home / "_personal/people") for machine in world.machines[:2]]
    assert visible(pages[0]) == visible(pages[1])


def visible(files):
    return {name: content for name, content in files.items() if not name.startswith(".")}


def the_team_has_what_is_shared_and_no_more(world):
    shared = sharing.shared_ids(world.laptop.ctx, TEAM)
    assert shared == sharing.shared_ids(world.teammate.ctx, TEAM)
    ours, theirs = topics(world.laptop), topics(world.teammate)
    assert ours.keys() & theirs.keys() == shared
    for topic_id in shared:
        assert ours[topic_id].file.read_text() == theirs[topic_id].file.read_text()
        for cited in CITED.findall(ours[topic_id].read().body):
            assert ours[topic_id].archive.find(cited) and theirs[topic_id].archive.find(cited)


def nothing_is_lost(world):
    held = {machine: stated(machine) | disputed(machine) for machine in world.machines}
    lost = [
        written
        for written, machine in world.writers.items()
        if written not in held[machine] and written not in world.removed
    ]
    assert lost == [], lost


def nothing_comes_back(world):
    """What was written once and then removed is in no state, unless a conflict asks about it."""
    gone = {written for written in world.taken_out if world.times_written[written] == 1}
    for machine in world.machines:
        back = (gone & stated(machine)) - in_question(machine) - world.may_come_back
        assert not back, back


def nothing_is_doubled(world):
    for machine in world.machines:
        for topic_id, folder in topics(machine).items():
            counts = Counter(edits.WORD.findall(folder.read().body))
            doubled = [word for word, count in counts.items() if count > 1]
            assert all(world.times_written[topic_id, word] > 1 for word in doubled), doubled


@pytest.mark.parametrize("seed", SEEDS)
def test_three_stores_converge_and_lose_nothing(tmp_path, seed):
    play(tmp_path, seed, steps_for(seed))


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_additions_never_make_a_conflict(tmp_path, seed):
    assert play(tmp_path, seed, steps_for(seed, PEACEFUL)) == 0


def test_a_topic_reaches_the_team_though_another_machine_changed_it_just_before(
    tmp_path, machine, pair
):
    laptop, desktop = pair
    teammate = machine("teammate", me="Maya Sample")
    team = bare(tmp_path, "team")
    laptop.connect(team, TEAM)
    teammate.connect(team, TEAM)
    create(laptop.ctx)
    settle(laptop, desktop)
    append(desktop.ctx, "- From the desktop.")
    laptop.now = desktop.now + timedelta(hours=1)
    sharing.share(laptop.ctx, "pricing", TEAM)
    settle(desktop, laptop, teammate)
    assert teammate.revisions() == desktop.revisions()
