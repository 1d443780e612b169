import subprocess
from datetime import timedelta

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.notices import code_of
from dossier_core.service import conflicts, doctor, listing, merging, reading, sources
from dossier_core.service.people import asks, capturing, privacy, today
from dossier_core.service.syncing import sharing
from tests.support import (
    NOW,
    Cli,
    append,
    body_of,
    conflict_from,
    create,
    hand_edit,
    refused,
    save,
    state,
)
from tests.sync.machines import bare, remote_paths, remote_tip, settle
from tests.tui.driver import running


@pytest.fixture
def team_url(tmp_path):
    return bare(tmp_path, "team")


@pytest.fixture
def sam(machine, team_url):
    sam = machine("sam")
    sam.connect(team_url, "growth")
    create(sam.ctx)
    return sam


@pytest.fixture
def maya(machine, team_url):
    maya = machine("maya", me="Maya Sample")
    maya.connect(team_url, "pricing-crew")
    return maya


@pytest.fixture
def desktop(machine, sam, url, team_url):
    """Sam's other machine, whose clock is behind and which has another name for the team."""
    desktop = machine("desktop", now=NOW - timedelta(days=2))
    sam.connect(url)
    desktop.connect(url)
    desktop.connect(team_url, "work")
    return desktop


def every_object(url):
    command = ["git", "-C", url, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def share(owner, *others, **options):
    sharing.share(owner.ctx, "pricing", "growth", **options)
    return settle(owner, *others)


def source(ctx, text, *, cited=True, **details):
    new = NewArtifact(title=f"About {text}", content=f"{text}\n", **details)
    [artifact_id] = save(ctx, artifacts=[new]).data.artifact_ids
    if cited:
        append(ctx, f"- A claim [src:{artifact_id}#L1]")
    return artifact_id


def remove(owner, text):
    current = state(owner.ctx)
    save(owner.ctx, base=current.revision, body=current.distilled_state.replace(text, ""))


def clash(ctx, kept, proposed):
    base = state(ctx).revision
    save(ctx, base=base, fields={"next_action": kept})
    return conflict_from(ctx, base=base, fields={"next_action": proposed})


def test_no_object_of_the_team_remote_holds_anything_private(sam, maya, desktop, team_url):
    ctx = sam.ctx
    append(ctx, "- SECRET earlier entry")
    remove(sam, "- SECRET earlier entry\n")
    clash(ctx, "SECRET old value", "SECRET proposal")
    save(ctx, fields={"next_action": "Send the quote"})
    source(ctx, "SECRET uncited", cited=False)
    source(ctx, "SECRET transcript", type="transcript")
    source(ctx, "public figures", provenance={"origin": "/home/SECRET/figures.txt"})
    create(ctx, "SECRET other topic")
    create(ctx, "SECRET private topic")
    privacy.set_private(ctx, "secret-private-topic", True)
    capturing.capture(ctx, "SECRET private note", topic="pricing", private=True)
    capturing.capture(ctx, "SECRET inbox item")
    asks.add_ask(ctx, "SECRET on a page", giver="Maya Sample")
    for part in ("plan", "chains"):
        (sam.home / "pricing" / part).mkdir()
        (sam.home / "pricing" / part / "notes.md").write_text("SECRET workings\n")
    settle(sam, desktop)
    append(desktop.ctx, "- SECRET made elsewhere meanwhile")
    remove(desktop, "- SECRET made elsewhere meanwhile\n")
    append(desktop.ctx, "- From the desktop")

    share(sam, desktop, maya)
    append(ctx._replace(session_id="SECRET-session"), "- After the share")
    source(ctx, "SECRET later transcript", type="transcript")
    settle(sam, desktop, maya)
    sharing.stop(ctx, "pricing")
    append(ctx, "- SECRET while stopped")
    settle(sam, desktop, maya)
    remove(sam, "- SECRET while stopped\n")
    append(maya.ctx, "- From Maya")
    maya.sync()
    share(sam, desktop, maya)
    privacy.set_private(ctx, "pricing", True)
    append(ctx, "- SECRET once private")
    privacy.set_private(ctx, "pricing", False)
    settle(sam, desktop, maya)

    sent = every_object(team_url)
    assert [line for line in sent.splitlines() if "secret" in line.lower()] == []
    assert "public figures" in sent
    for entry in ("From the desktop", "After the share", "From Maya"):
        assert entry in body_of(maya.ctx)
    assert "From Maya" in body_of(ctx)
    assert not state(maya.ctx).conflicts


def test_nothing_goes_until_it_is_shared(sam, maya, team_url):
    sharing.preview(sam.ctx, "pricing", "growth")
    settle(sam, maya)
    assert remote_paths(team_url) == ["dossier.json"]


def test_a_shared_topic_is_marked_for_everyone_and_quiet_rounds_end(sam, maya, desktop, team_url):
    assert share(sam, desktop, maya) == []
    append(maya.ctx, "- From Maya")
    append(desktop.ctx, "- From Sam")
    assert settle(maya, desktop, sam) == []
    assert sam.revisions() == maya.revisions() == desktop.revisions()
    marks = [listing.list_dossiers(one.ctx).data[0].shared_with for one in (sam, desktop, maya)]
    assert marks == [("growth",), ("work",), ("pricing-crew",)]
    tip = remote_tip(team_url)
    settle(sam, maya, desktop)
    assert remote_tip(team_url) == tip


def test_a_topic_that_came_by_the_team_first_does_not_send_its_past(sam, machine, url, team_url):
    append(sam.ctx, "- SECRET")
    remove(sam, "- SECRET\n")
    share(sam)
    desktop = machine("desktop")
    desktop.connect(team_url, "work")
    sam.connect(url)
    desktop.connect(url)
    append(desktop.ctx, "- Later")
    settle(desktop, sam)
    assert "Later" in every_object(team_url)
    assert "SECRET" not in every_object(team_url)


def test_a_citation_says_that_its_source_was_held_back_until_it_is_sent(sam, maya):
    transcript = source(sam.ctx, "what was said", type="transcript")
    shown = sharing.preview(sam.ctx, "pricing", "growth").data
    assert [held.id for held in shown.held_back] == [transcript]
    share(sam, maya)
    with refused("not_found", "held back"):
        sources.read_source(maya.ctx, "pricing", transcript)
    assert "held_back" in map(code_of, reading.recall(maya.ctx, "pricing").warnings)
    checks = {finding.check for finding in doctor.examine(maya.ctx)}
    assert "held_back" in checks and "dead_citation" not in checks
    assert not reading.recall(sam.ctx, "pricing").warnings

    share(sam, maya, transcripts=True)
    assert sources.read_source(maya.ctx, "pricing", transcript).data.content == "what was said\n"
    assert not reading.recall(maya.ctx, "pricing").warnings


def test_one_members_consent_to_transcripts_does_not_send_anothers(sam, maya, team_url):
    share(sam, maya, transcripts=True)
    source(maya.ctx, "SECRET", type="transcript")
    settle(maya, sam)
    assert "A claim" in body_of(sam.ctx)
    assert "SECRET" not in every_object(team_url)


@pytest.mark.parametrize(
    "line", ["- [ ] @Maya send the deck", "- [ ] send the deck (from: Maya Sample; to: me)"]
)
def test_an_ask_shows_in_the_teammates_today_and_their_tick_in_mine(sam, maya, line):
    save(sam.ctx, fields={"lead": "Maya Sample"})
    share(sam, maya)
    append(sam.ctx, line)
    settle(sam, maya)
    [owed] = today.today(maya.ctx).data.owed
    assert owed.text == "send the deck" and "to Sam Sample" in owed.detail

    hand_edit(maya.home / "pricing" / "dossier.md", "- [ ] ", "- [x] ")
    settle(maya, sam)
    [done] = asks.list_asks(sam.ctx, closed=True).data
    assert (done.giver, done.taker, done.state) == ("Maya Sample", "Sam Sample", "done")


def test_a_clash_with_a_teammate_is_one_conflict_that_either_settles(sam, maya):
    share(sam, maya)
    save(sam.ctx, fields={"next_action": "Call them"})
    save(maya.ctx, fields={"next_action": "Write to them"})
    settle(sam, maya)
    [conflict_id] = state(sam.ctx).conflicts
    assert state(maya.ctx).conflicts == (conflict_id,)
    conflicts.resolve(maya.ctx, "pricing", conflict_id, conflicts.Resolution(keep="proposed"))
    settle(maya, sam)
    assert not state(sam.ctx).conflicts
    assert sam.revisions() == maya.revisions()


def test_after_a_stop_nothing_crosses_and_each_keeps_a_copy(sam, maya, desktop):
    share(sam, desktop, maya)
    assert "the others keep theirs" in sharing.stop(sam.ctx, "pricing").data.describe()
    append(sam.ctx, "- From Sam")
    append(maya.ctx, "- From Maya")
    settle(sam, desktop, maya)
    assert "From Maya" not in body_of(sam.ctx) + body_of(desktop.ctx)
    assert "From Sam" not in body_of(maya.ctx)
    assert state(desktop.ctx).shared_with == ()


def test_a_private_mark_made_by_hand_ends_the_sharing(sam, maya, team_url):
    share(sam, maya)
    file = sam.home / "pricing" / "dossier.md"
    hand_edit(file, "status:", "private: true\nstatus:")
    append(sam.ctx, "- SECRET")
    hand_edit(file, "private: true\n", "")
    settle(sam, maya)
    assert "SECRET" not in every_object(team_url)
    assert state(sam.ctx).shared_with == ()


def test_sharing_is_refused_for_what_is_private_changed_or_asked_by_an_agent(sam):
    shown = sharing.preview(sam.ctx, "pricing", "growth").data
    append(sam.ctx, "- Unseen")
    with refused("concurrent_edit", "Nothing was shared"):
        sharing.share(sam.ctx, "pricing", "growth", shown=shown.revision)
    with refused("invalid_input", "not an agent"):
        sharing.share(sam.ctx._replace(session_id="abc"), "pricing", "growth")
    with refused("not_found", "Your teams: growth"):
        sharing.share(sam.ctx, "pricing", "sales")
    privacy.set_private(sam.ctx, "pricing", True)
    with refused("invalid_input", "is private"):
        sharing.share(sam.ctx, "pricing", "growth")
    assert sharing.shared_ids(sam.ctx, "growth") == set()


def test_a_merge_cannot_change_who_reads_a_topic(sam):
    create(sam.ctx, "Salaries")
    share(sam)
    with refused("invalid_input", "Share salaries first"):
        merging.merge(sam.ctx, "salaries", "pricing")
    with refused("invalid_input", "--stop"):
        merging.merge(sam.ctx, "pricing", "salaries")


def test_an_agent_is_told_that_the_team_reads_the_topic(sam):
    share(sam)
    agent = sam.ctx._replace(actor="agent", session_id="abc")
    assert "shared" in map(code_of, reading.recall(agent, "pricing").warnings)


def test_the_command_shows_what_will_go_and_needs_a_yes(sam):
    cli = Cli(sam.home)
    source(sam.ctx, "what was said", type="transcript")
    cli("share", "pricing", "growth", code=1)
    assert sharing.shared_ids(sam.ctx, "growth") == set()
    cli("share", "pricing", "growth", "-y")
    assert state(sam.ctx).shared_with == ("growth",)


async def test_a_key_shows_what_will_go_then_shares_and_stops(sam):
    source(sam.ctx, "what was said", type="transcript")
    async with running(sam.home) as ui:
        await ui.press("enter", "S")
        await ui.sees("growth will get", "Cited, but held back")
        await ui.press("ctrl+s")
        await ui.sees("⇄ Pricing")
        await ui.press("S")
        await ui.sees("growth gets")
        await ui.press("X")
        await ui.sees("no longer shared")
    assert sharing.shared_ids(sam.ctx, "growth") == set()


def test_a_topic_shared_with_two_teams_carries_changes_between_them(sam, maya, machine, tmp_path):
    infra = bare(tmp_path, "infra")
    omar = machine("omar", me="Omar Sample")
    omar.connect(infra, "infra")
    sam.connect(infra, "infra")
    create(sam.ctx, "Hiring", "# Hiring\n")
    sharing.share(sam.ctx, "hiring", "growth")
    assert not sharing.share(sam.ctx, "pricing", "growth").data.about_other_teams()
    (sentence,) = sharing.preview(sam.ctx, "pricing", "infra").data.about_other_teams()
    assert "shared with growth too" in sentence
    sharing.share(sam.ctx, "pricing", "infra")
    sam.sync()
    maya.sync()
    append(maya.ctx, "- From growth.")
    for each in (maya, sam, omar):
        each.sync()
    assert "From growth." in body_of(omar.ctx)
    assert list(omar.folders().values()) == ["pricing"]
