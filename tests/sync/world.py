"""One person's two machines and a teammate's, and an account of what they have written."""

import itertools
from collections import Counter
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from ulid import ULID

from dossier_core.model.errors import DossierError
from dossier_core.service import conflicts
from dossier_core.service.syncing import sharing
from tests import support
from tests.sync import edits
from tests.sync.edits import TEAM, WORD, Turn
from tests.sync.machines import Machine, bare

PAGES = "people's pages"
# An undo that clashes, a change that changes nothing, an ask that a topic merge has copied.
_REFUSALS = ("concurrent_edit", "invalid_input", "ambiguous_target")


@contextmanager
def seeded_ids(seed):
    """Ids decide ties, so a seed plays the same way again only if they repeat too."""
    random = Random(seed)
    with (
        patch("ulid.ULID", lambda: ULID(random.randbytes(16))),
        patch("os.urandom", random.randbytes),
    ):
        yield


def _words_in(paths):
    return {word for path in paths for word in WORD.findall(path.read_text())}


def topics(machine):
    return {key: machine.ctx.store.folder(name) for key, name in machine.folders().items()}


def on_pages(machine):
    pages = machine.home.glob("_personal/people/*.md")
    return {((PAGES, machine.ctx.author), word) for word in _words_in(pages)}


def stated(machine):
    """Pairs of a place and a word: all that the states, sources and people's pages hold."""
    found = on_pages(machine)
    for topic_id, folder in topics(machine).items():
        paths = [folder.file, *folder.path.glob("artifacts/[!.]*")]
        found |= {(topic_id, word) for word in _words_in(paths)}
    return found


def disputed(machine):
    """As `stated`, for what settling a conflict would offer. Lying in its file is not enough."""
    found = set()
    for conflict in conflicts.list_conflicts(machine.ctx).data:
        settlement = conflicts.compare(machine.ctx, conflict.slug, conflict.id).data.settlement
        settlement.pick_rest("proposed")
        offered = f"{settlement.body} {settlement.updates}"
        found |= {(conflict.dossier_id, word) for word in WORD.findall(offered)}
    return found


def in_question(machine):
    """The words on the current side of an open dispute."""
    found = set()
    for conflict in conflicts.list_conflicts(machine.ctx).data:
        detail = conflicts.compare(machine.ctx, conflict.slug, conflict.id).data.detail
        for dispute in detail.disputes:
            found |= {(conflict.dossier_id, word) for word in WORD.findall(dispute.current)}
    return found


class World:
    def __init__(self, folder, *, desktop_joins_team):
        self.urls = personal, team = bare(folder, "personal"), bare(folder, "team")
        self.laptop = Machine(folder, "laptop")
        self.desktop = Machine(folder, "desktop")
        self.teammate = Machine(folder, "teammate", me="Maya Sample")
        self.machines = [self.laptop, self.desktop, self.teammate]
        self.writers = {}  # by place and word, the machine that first acknowledged it
        self.times_written = Counter()
        self.removed = set()  # by someone who was looking at it
        self.taken_out = set()  # those of them that an edit removed from a state
        self.may_come_back = set()  # what a round wrote to a page, and died before it noted so
        self._numbers = itertools.count(1)
        for seed, machine in enumerate(self.machines):
            machine.last_saved = None
            self.edit(edits.create, self.turn(machine, seed))
        first = support.create(self.laptop.ctx, "Budget", "# Budget\n")
        turn = self.turn(self.laptop, 0)
        self.edit(_fill, turn)
        self.laptop.connect(personal)
        self.laptop.connect(team, TEAM)
        sharing.share(self.laptop.ctx, first.slug, TEAM)
        self.sync(self.laptop)
        self.desktop.connect(personal)
        if desktop_joins_team:
            self.desktop.connect(team, TEAM)
        self.teammate.connect(team, TEAM)

    def turn(self, machine, seed):
        return Turn(machine, next(self._numbers), seed)

    def edit(self, edit, turn):
        """Make the edit, and enter what it wrote and what it removed."""
        machine = turn.machine
        before = stated(machine)
        if edit is edits.settle_conflict:
            self.taken_out -= in_question(machine)
        try:
            edit(turn)
        except DossierError as error:
            if error.code not in _REFUSALS or edit is edits.settle_conflict:
                raise
            return
        after = stated(machine)
        for written in after - before:
            self.writers.setdefault(written, machine)
            self.times_written[written] += 1
        self.removed |= before - after
        if turn.given_up is None:
            self.taken_out |= before - after
        else:
            assert {word for _, word in before - after} <= turn.given_up
            self.removed |= {pair for pair in self.writers if pair[1] in turn.given_up}

    def sync(self, machine):
        statuses = machine.sync().data
        assert [trouble for status in statuses for trouble in status.troubles] == []
        return statuses

    def close(self):
        for machine in self.machines:
            machine.close()


def _fill(turn):
    body = edits.BODY.format(*turn.words, name="Budget")
    turn.save(turn.ctx.store.folder("budget"), body=body)
