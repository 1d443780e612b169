"""Rounds that go well and rounds that do not. Each takes the world and a `Turn`."""

import os
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

from dossier_core.service import opening
from dossier_core.service.syncing import rounds
from dossier_core.store.root import Store
from dossier_core.sync import ledger, remotes
from dossier_core.sync.clone import Clone
from tests.survival import faults
from tests.sync import edits
from tests.sync.world import on_pages, seeded_ids

_PUSH = Clone.push


def sync(world, turn):
    world.sync(turn.machine)


def sync_all(world, turn):
    for machine in turn.random.sample(world.machines, len(world.machines)):
        world.sync(machine)


def go_offline(world, turn):
    """One remote is out of reach for a round, and the other goes on."""
    remote = Path(turn.random.choice(world.urls))
    away = remote.rename(remote.with_suffix(".away"))
    try:
        statuses = rounds.sync(turn.ctx).data
    finally:
        away.rename(remote)
    assert all(status.reached == (status.url != str(remote)) for status in statuses), statuses


def lose_a_race(world, turn):
    """Between this machine's fetch and its push, someone edits, and pushes if they are another."""
    rival = turn.random.choice(world.machines)
    edit = turn.random.choice([edits.append, edits.rewrite_section, edits.set_field])
    rivals_turns = [world.turn(rival, turn.random.random())]

    def push_second(clone, commit):
        if rivals_turns:
            world.edit(edit, rivals_turns.pop())
            if rival is not turn.machine:
                world.sync(rival)
        return _PUSH(clone, commit)

    with patch.object(Clone, "push", push_second):
        world.sync(turn.machine)


def collide(world, turn):
    """Several machines do the same kind of thing to the same place."""
    edit = turn.random.choice(edits.COLLIDING)
    seed = turn.random.random()
    for machine in turn.random.sample(world.machines, turn.random.choice([2, 2, 3])):
        world.edit(edit, world.turn(machine, seed))


def settle_apart(world, turn):
    sync_all(world, turn)
    for machine in turn.random.sample(world.machines, 2):
        world.edit(edits.settle_conflict, world.turn(machine, turn.random.random()))


def skew_clock(world, turn):
    turn.machine.now += timedelta(hours=turn.random.randint(-72, 72))


def die_at_a_file(world, turn):
    nth = turn.random.randint(1, turn.random.choice([40, 120, 300]))
    _die(world, turn, moment="", nth=nth)


def die_at_the_push(world, turn):
    _die(world, turn, moment=turn.random.choice(["before", "after"]), nth=10**9)


def _die(world, turn, *, moment, nth):
    machine = turn.machine
    seed = turn.random.random()
    doomed = partial(_doomed_round, machine.home, machine.now, moment, seed)
    pages_before = on_pages(machine)
    ledger_before = ledger.load(machine.home, remotes.PERSONAL)
    outcome = faults.run_with_fault(doomed, "death", nth)
    assert outcome in (faults.DIED, faults.DONE)
    if outcome == faults.DIED and ledger.load(machine.home, remotes.PERSONAL) == ledger_before:
        # A page has no history, so the next round takes these lines for this machine's own.
        world.may_come_back |= on_pages(machine) - pages_before
    machine.now += timedelta(seconds=1)


def _doomed_round(home, now, moment, seed):
    def push_and_die(clone, commit):
        if moment == "after":
            _PUSH(clone, commit)
        os._exit(faults.DIED)

    if moment:
        Clone.push = push_and_die
    store = Store(home, lambda: now, home.with_name(f"{home.name}-cache"))
    with seeded_ids(seed):
        rounds.sync(opening.open_store(store, "cli").data)


HARMLESS = {
    sync: 12,
    sync_all: 1,
    go_offline: 2,
    skew_clock: 3,
    die_at_a_file: 4,
    die_at_the_push: 2,
}
WEIGHTS = {collide: 8, settle_apart: 2, lose_a_race: 3} | HARMLESS
