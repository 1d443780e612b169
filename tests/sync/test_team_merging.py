"""Merging where each side sees only the part of a topic's past that was shared."""

import pytest

from dossier_core.service.syncing import sharing
from tests.support import append, create
from tests.sync import machines
from tests.sync.machines import Machine
from tests.sync.test_versions import (
    BODY,
    current,
    events,
    only_conflict,
    open_ids,
    reword,
    set_fields,
    settle,
    sides,
)


@pytest.fixture
def pair(tmp_path):
    url = machines.bare(tmp_path)
    ana, ben = Machine(tmp_path, "ana", me="Ana"), Machine(tmp_path, "ben", me="Ben")
    create(ana.ctx, body=BODY)
    append(ana.ctx, "- From before the share")
    ana.connect(url, team="core")
    sharing.share(ana.ctx, "pricing", "core")
    ana.sync()
    ben.connect(url, team="core")
    ben.sync()
    yield ana, ben
    ana.close()
    ben.close()


def test_a_teammates_change_is_in_the_history_once_and_as_theirs(pair):
    ana, ben = pair
    append(ana.ctx, "- From Ana")
    set_fields(ben, lead="Wen")
    machines.settle(ben, ana)
    assert current(ana).content == current(ben).content
    for machine in pair:
        told = [event for event in events(machine) if "Wen" in " ".join(event.changes)]
        assert [event.author for event in told] == ["Ben"]


def test_teammates_who_settle_a_conflict_differently_get_a_new_one(pair):
    ana, ben = pair
    reword(ana, "4% a month", "5% a month")
    reword(ben, "4% a month", "6% a month")
    machines.settle(ana, ben)
    first = only_conflict(ana)
    assert {"Ana", "Ben"} <= set(" ".join(first.labels).replace(",", "").split())
    settle(ana, "current")
    settle(ben, "proposed")
    machines.settle(ana, ben)
    second = only_conflict(ana)
    assert sides(second) == [sides(first)[0][::-1]]
    settle(ana, "proposed")
    machines.settle(ana, ben)
    assert open_ids(ben) == ()
    assert current(ana).content == current(ben).content
