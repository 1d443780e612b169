import random
import subprocess
import sys

import pytest

from dossier_core.model.listing import by_stored_priority
from dossier_core.service import reading
from dossier_core.store import glance, tally
from dossier_core.store.catalog import SMALL_STORE
from dossier_core.store.root import Store
from tests.benchmarks import stores
from tests.support import append, create, opened, save

HOOK_THEN_PRINT_MODULES = "import sys, dossier_tui.cli.main as m; m.main(); print(*sys.modules)"


@pytest.fixture
def large(home):
    stores.generate(home, SMALL_STORE + 1)
    ctx = opened(home)
    glance.remember(home, ctx.store.catalog)
    return ctx


def from_the_catalog(home):
    rows = by_stored_priority(Store(home).catalog.snapshot().rows)
    live = [row.fields.name for row in rows if row.fields.live]
    return len(live), len(rows) - len(live), live[: tally.NAMES]


def mentions_of(home, slug):
    return [mention.slug for mention in reading.recall(opened(home), slug).data.mentioned_in]


def add_by_hand(home, slug, line):
    with open(home / slug / "dossier.md", "a") as file:
        file.write(f"{line}\n")


def test_after_any_saves_the_tally_says_what_the_catalog_does(large, home):
    rng = random.Random(0)
    for number in range(40):
        near_the_top = [folder for _order, folder, _name in tally.current(str(home)).first[:3]]
        slug = rng.choice([*near_the_top, f"topic-{rng.randrange(SMALL_STORE)}"])
        fields = {
            "status": rng.choice(["active", "blocked", "resolved"]),
            "importance": rng.choice(["high", "low"]),
            "name": f"Name {number}",
        }
        save(large, slug, fields=fields)
        if number % 10 == 0:
            create(large, f"New {number}")
        counted = tally.current(str(home))
        assert (len(counted.live), len(counted.closed), counted.top_names) == from_the_catalog(home)


def test_closing_every_topic_that_the_tally_names_makes_it_void(large, home):
    for _order, slug, _name in tally.current(str(home)).first:
        save(large, slug, fields={"status": "resolved"})
    assert tally.current(str(home)) is None
    assert glance.glance(home, large.store.catalog).top_names == from_the_catalog(home)[2]


def test_a_hand_edit_after_a_save_makes_the_tally_void(large, home):
    append(large, "- Saved.", ref="topic-1")
    assert tally.current(str(home))
    add_by_hand(home, "topic-1", "- Typed.")
    assert tally.current(str(home)) is None


def test_a_session_that_starts_after_a_save_is_greeted_without_the_catalog(large, cli):
    create(large, "Fraud spike", importance="high", urgency="high", due_date="2000-01-01")
    done = subprocess.run(
        [sys.executable, "-c", HOOK_THEN_PRINT_MODULES, "hook", "session-start"],
        env=cli.env,
        input='{"session_id": "unbound"}',
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Fraud spike" in done.stdout
    assert not {"typing", "dossier_core.store.catalog"} & set(done.stdout.split())


def test_showing_a_topic_of_a_large_store_without_links_reads_no_other(large, home):
    ctx = opened(home)
    reading.recall(ctx, "topic-1")
    assert ctx.store.catalog.folders() == []


def test_the_first_link_that_is_saved_in_a_large_store_counts_at_once(large, home):
    append(large, "- See [[topic-1]].", ref="topic-2")
    assert mentions_of(home, "topic-1") == ["topic-2"]


def test_a_first_link_by_hand_counts_after_a_list_and_later_ones_at_once(large, home, cli):
    add_by_hand(home, "topic-2", "- See [[topic-1]].")
    cli("ls")
    assert mentions_of(home, "topic-1") == ["topic-2"]
    add_by_hand(home, "topic-3", "- See [[topic-4]].")
    assert mentions_of(home, "topic-4") == ["topic-3"]
