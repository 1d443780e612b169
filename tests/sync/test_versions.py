import json
import random
from datetime import timedelta

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.service import briefing, conflicts, history, meeting
from dossier_core.service.commit import Edit, commit
from dossier_core.service.conflicts import Resolution
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.folder import Folder
from tests.support import NOW, Cli, append, create, hand_edit, save
from tests.sync.machines import Machine
from tests.sync.pairs import Held, exchange, folder_of, give, take

BODY = """# Pricing

## Situation

We price by seat.

## Findings

- Churn is 4% a month
- Acme wants a discount

## Next Steps

- Call Wen
"""


@pytest.fixture
def remote():
    return {}


@pytest.fixture
def team(tmp_path, remote):
    machines = [Machine(tmp_path, name.lower(), me=name) for name in ("Ana", "Ben", "Cy")]
    create(machines[0].ctx, body=BODY)
    exchange(remote, *machines)
    machines[1].now += timedelta(hours=1)
    yield machines
    for machine in machines:
        machine.close()


@pytest.fixture
def ana(team):
    return team[0]


@pytest.fixture
def ben(team):
    return team[1]


def current(machine):
    return folder_of(machine).read()


def reword(machine, old, new):
    version = current(machine)
    assert old in version.body
    save(machine.ctx, base=version.revision, body=version.body.replace(old, new))


def set_fields(machine, **fields):
    save(machine.ctx, fields=fields)


def open_ids(machine):
    return folder_of(machine).conflicts.ids()


def only_conflict(machine):
    [conflict_id] = open_ids(machine)
    return conflicts.compare(machine.ctx, "pricing", conflict_id).data.detail


def sides(detail):
    return [(dispute.current, dispute.proposed) for dispute in detail.disputes]


def settle(machine, keep):
    conflicts.resolve(machine.ctx, "pricing", open_ids(machine)[0], Resolution(keep=keep))


def events(machine):
    return history.timeline(machine.ctx, "pricing").data


def assert_at_rest(remote, *machines):
    assert {current(machine).content for machine in machines} == {remote["dossier.md"].content}
    assert len({open_ids(machine) for machine in machines}) == 1
    for machine in machines:
        assert take(machine, remote) == []
        assert give(machine, remote) == {}


@pytest.fixture
def disputed(ana, ben, remote):
    reword(ana, "4% a month", "5% a month")
    reword(ben, "4% a month", "6% a month")
    append(ben.ctx, "- Beta pays late")
    return exchange(remote, ana, ben)


def test_a_version_that_only_moved_on_arrives_byte_for_byte_as_its_authors(ana, ben, remote):
    append(ben.ctx, "- Beta pays late")
    content = current(ben).content
    assert exchange(remote, ben, ana) == []
    assert current(ana).content == content
    assert [event.who for event in events(ana)] == ["Ben", "cli"]
    assert_at_rest(remote, ana, ben)


def test_different_fields_and_additions_in_one_place_merge_unasked(ana, ben, remote):
    append(ana.ctx, "- From Ana")
    set_fields(ana, status="waiting")
    append(ben.ctx, "- From Ben")
    set_fields(ben, lead="Wen")
    latest = current(ben).last_touched_at
    assert exchange(remote, ana, ben) == []
    merged = current(ana)
    assert "- From Ana\n- From Ben\n" in merged.body
    assert (merged.fields.status, merged.fields.lead) == ("waiting", "Wen")
    assert merged.last_touched_at == latest
    assert events(ana)[0].changes == ["merged changes by Ana and Ben"]
    assert_at_rest(remote, ana, ben)


def test_a_dispute_is_one_conflict_with_names_and_times_and_the_rest_merges(disputed, ana, ben):
    assert {notice.code for notice in disputed} == {"open_conflict"}
    detail = only_conflict(ana)
    assert sides(detail) == [("- Churn is 5% a month\n", "- Churn is 6% a month\n")]
    hour = NOW.hour
    assert detail.labels[0].startswith(f"Current, by Ana, {NOW:%m/%d} {hour:02}:")
    assert detail.labels[1].startswith(f"Proposed by Ben, {NOW:%m/%d} {hour + 1:02}:")
    assert "Beta pays late" in current(ana).body
    assert only_conflict(ben) == detail


def test_the_conflicts_command_names_both_people(disputed, ana):
    shown = Cli(ana.home)("conflicts", "pricing", *open_ids(ana)).stdout
    assert "Current, by Ana" in shown
    assert "Proposed by Ben" in shown


def test_a_situation_rewritten_on_both_sides_is_a_conflict(ana, ben, remote):
    reword(ana, "We price by seat.", "Usage pricing is on trial.")
    reword(ben, "We price by seat.", "Nothing is decided yet.")
    exchange(remote, ana, ben)
    [(stands, proposed)] = sides(only_conflict(ben))
    assert (stands.strip(), proposed.strip()) == (
        "Usage pricing is on trial.",
        "Nothing is decided yet.",
    )


@pytest.mark.parametrize(("keep", "churn"), [("current", "5%"), ("proposed", "6%")])
def test_settled_on_one_is_settled_on_all_and_undoes_nothing_later(
    disputed, ana, ben, remote, keep, churn
):
    append(ana.ctx, "- Added since")
    reword(ben, "Call Wen", "Call Wen today")
    settle(ana, keep)
    assert exchange(remote, ana, ben) == []
    assert open_ids(ben) == ()
    for text in (churn, "Added since", "Call Wen today", "Beta pays late"):
        assert text in current(ben).body
    assert_at_rest(remote, ana, ben)


@pytest.mark.parametrize("keep", ["current", "proposed", "both"])
def test_the_same_settlement_twice_is_no_new_conflict(disputed, ana, ben, remote, keep):
    append(ben.ctx, "- Only on one side")
    settle(ana, keep)
    settle(ben, keep)
    assert exchange(remote, ana, ben) == []
    assert open_ids(ana) == ()


@pytest.mark.parametrize(
    "keeps",
    [("current", "proposed"), ("proposed", "current"), ("both", "current"), ("proposed", "both")],
)
def test_two_different_settlements_are_a_new_conflict(disputed, ana, ben, remote, keeps):
    [first] = open_ids(ana)
    settle(ana, keeps[0])
    settle(ben, keeps[1])
    outcomes = {current(ana).body, current(ben).body}
    exchange(remote, ana, ben)
    assert only_conflict(ana).conflict.id != first
    standing = current(ana).body
    settle(ana, "proposed")
    assert {standing, current(ana).body} == outcomes
    exchange(remote, ana, ben)
    assert open_ids(ben) == ()
    assert_at_rest(remote, ana, ben)


def test_two_machines_that_make_the_same_merge_agree_on_it(ana, ben, remote):
    set_fields(ana, lead="Wen")
    set_fields(ben, lead="Ola")
    other = dict(remote)
    give(ana, remote)
    give(ben, other)
    take(ana, other)
    take(ben, remote)
    assert current(ana).content == current(ben).content
    assert sides(only_conflict(ana)) == [("Wen", "Ola")]
    append(ben.ctx, "- Afterwards")
    content = current(ben).content
    exchange(remote, ben, ana)
    assert current(ana).content == content
    assert len(open_ids(ana)) == 1
    assert [event.event for event in events(ana)].count("sync_merge") == 1


def test_a_criss_cross_brings_back_nothing_that_was_removed(ana, ben, remote):
    append(ana.ctx, "- From Ana")
    append(ben.ctx, "- From Ben")
    other = dict(remote)
    give(ana, remote)
    give(ben, other)
    set_fields(ana, status="waiting")
    set_fields(ben, lead="Wen")
    take(ana, other)
    take(ben, remote)
    reword(ana, "- From Ben\n", "")
    reword(ben, "- From Ana\n", "")
    assert exchange(remote, ana, ben) == []
    assert current(ana).body == BODY


def test_an_undo_by_hand_to_an_earlier_revision_travels(ana, ben, remote):
    original = current(ana).content
    hand_edit(folder_of(ben).file, "Call Wen", "Call Ola")
    exchange(remote, ben, ana)
    hand_edit(folder_of(ana).file, "Call Ola", "Call Wen")
    exchange(remote, ben, ana)
    assert current(ben).content == original
    assert_at_rest(remote, ana, ben)


def test_a_hand_edit_descends_from_the_version_here_whatever_the_log_ends_with(team, remote):
    ana, ben, cy = team
    append(ana.ctx, "- Soon gone")
    commit(ben.ctx, folder_of(ben), lambda _: Edit(event="link"))
    exchange(remote, ana, ben)
    late = Machine(ana.home.parent, "late")
    take(late, remote)
    for machine, text in ((late, "- Soon gone\n"), (ben, "- Call Wen\n")):
        hand_edit(folder_of(machine).file, text, "")
    assert exchange(remote, late, ben, ana, cy) == []
    assert "Soon gone" not in current(ana).body
    assert "Call Wen" not in current(ana).body
    late.close()


def test_other_frontmatter_keys_and_comments_merge_as_they_were_typed(ana, ben, remote):
    links = "# for the wiki\nlinks:\n  - {url: a, pinned: true}\n"
    hand_edit(folder_of(ana).file, "status:", "budget: 10\ncolour: red\nstatus:")
    append(ben.ctx, "- Later")
    hand_edit(folder_of(ben).file, "status:", f"{links}colour: blue\nstatus:")
    [notice] = exchange(remote, ana, ben)
    text = current(ana).content.decode()
    for kept in ("budget: 10\n", "colour: red\n", *links.split("\n", 1)):
        assert kept in text
    assert notice.code == "value_kept"
    assert "colour" in notice


def test_without_a_common_ancestor_a_difference_is_asked_about(ana, ben, remote):
    for log in folder_of(ben).audit.paths():
        log.unlink(missing_ok=True)
    hand_edit(folder_of(ben).file, "- Call Wen\n", "- Write to the board\n")
    exchange(remote, ben, ana)
    [dispute] = sides(only_conflict(ana))
    assert set(dispute) == {"- Call Wen\n", "- Write to the board\n"}
    assert_at_rest(remote, ana, ben)


def test_an_edit_made_on_the_remote_itself_is_taken(ana, ben, remote):
    edited = remote["dossier.md"].content.replace(b"Call Wen", b"Call Ola")
    remote["dossier.md"] = Held(edited)
    append(ben.ctx, "- From Ben")
    assert exchange(remote, ben, ana) == []
    assert "Call Ola" in current(ana).body
    assert "From Ben" in current(ana).body


def test_an_unreadable_file_is_neither_sent_nor_overwritten(ana, ben, remote):
    append(ben.ctx, "- From Ben")
    give(ben, remote)
    folder_of(ana).file.write_text("half an edit")
    for step in (take, give):
        with pytest.raises(DossierError, match="not synced until it can be read"):
            step(ana, remote)
    assert folder_of(ana).file.read_text() == "half an edit"


def test_our_version_never_replaces_one_that_was_not_taken_in(ana, ben, remote):
    append(ben.ctx, "- From Ben")
    give(ben, remote)
    with pytest.raises(DossierError, match="still to be taken in"):
        give(ana, remote)


@pytest.mark.parametrize("has_moved", [False, True])
def test_dying_between_the_log_and_the_version_loses_nothing(
    ana, ben, remote, monkeypatch, has_moved
):
    append(ben.ctx, "- First")
    exchange(remote, ben, ana)
    append(ben.ctx, "- Second")
    give(ben, remote)
    if has_moved:
        append(ana.ctx, "- Third")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "replace", lambda *_, **__: 1 / 0)
        take(ana, remote)
    append(ana.ctx, "- Last")
    assert exchange(remote, ana, ben) == []
    assert all(text in current(ben).body for text in ("First", "Second", "Last"))
    assert "external_edit" not in [event.event for event in events(ana)]


def test_a_team_cannot_make_a_topic_private_or_lead_it_into_one_of_ours(ana, ben, remote):
    own = create(ana.ctx, name="Salaries", body="# Salaries\n")
    updates = {"status": "archived", "next_action": f"Merged into {own.id}"}
    commit(ben.ctx, folder_of(ben), lambda _: Edit(updates, merged_into=own.id, private=True))
    merge = Conflict("conf_x", current(ben).id, MERGE, NOW, "", "", source_id=own.id)
    folder_of(ben).conflicts.add(merge)
    give(ben, remote)
    take(ana, remote, shared={current(ana).id})
    version = current(ana)
    assert (version.fields.status, version.private, version.merged_into) == ("archived", False, "")
    assert open_ids(ana) == ()
    assert "dossier.md" in give(ana, remote)


def test_packed_versions_travel_loose(ana, ben, remote):
    for number in range(115):
        hand_edit(folder_of(ana).file, "## Next", f"- {number}\n## Next")
        folder_of(ana).keep(current(ana), sync=False)
    folder_of(ana).pack_history()
    assert list(folder_of(ana).history.glob("pack_*"))
    exchange(remote, ana, ben)
    assert not [name for name in remote if "pack_" in name]
    assert folder_of(ben).revisions() == folder_of(ana).revisions()


def test_earlier_events_that_arrive_later_go_before_those_that_follow_them(ana, ben, remote):
    for number in range(3):
        append(ana.ctx, f"- {number}")
    give(ana, remote)
    [name] = [name for name in remote if name.startswith("audit/")]
    lines = remote[name].content.splitlines(keepends=True)
    take(ben, remote | {name: Held(lines[-1])})
    take(ben, remote)
    stored = (folder_of(ben).path / name).read_bytes().splitlines()
    assert [json.loads(line)["id"] for line in stored] == [json.loads(line)["id"] for line in lines]


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_through_two_remotes_converge_and_lose_nothing(team, remote, seed):
    rng = random.Random(seed)
    remotes = [remote, dict(remote)]
    added = []
    for step in range(40):
        machine = rng.choice(team)
        action = rng.choice(["add", "hand", "field", "sync", "sync", "take"])
        machine.now += timedelta(hours=rng.randint(-3, 3))
        if action == "add":
            added.append(f"- fact {step}.\n")
            append(machine.ctx, added[-1], heading=rng.choice(["Findings", "Decisions"]))
        elif action == "hand":
            added.append(f"- typed {step}.\n")
            hand_edit(folder_of(machine).file, "- Call Wen\n", f"- Call Wen\n{added[-1]}")
        elif action == "field":
            set_fields(machine, next_action=f"Step {step}")
        else:
            chosen = rng.choice(remotes)
            take(machine, chosen)
            if action == "sync":
                give(machine, chosen)
    for chosen in (*remotes, *remotes):
        exchange(chosen, *team)
    for chosen in remotes:
        assert_at_rest(chosen, *team)
    body = current(team[0]).body
    assert [text for text in added if body.count(text) != 1] == []
    open_conflicts, _ = folder_of(team[0]).conflicts.all()
    assert all(conflict.body is None for conflict in open_conflicts)


def test_a_change_that_arrives_after_a_meeting_is_briefed_once_as_its_authors(ana, ben, remote):
    set_fields(ana, lead="Wen")
    exchange(remote, ana, ben)
    append(ben.ctx, "- Beta pays late")
    ana.now += timedelta(days=1)
    append(ana.ctx, "- Known at the meeting")
    meeting.mark_met(ana.ctx, "Wen")
    exchange(remote, ben, ana)
    text = briefing.brief(ana.ctx, "Wen").data.markdown
    assert text.count("Beta pays late") == 1
    assert "**Changed by:** Ben\n" in text
    assert "Known at the meeting" not in text
    meeting.mark_met(ana.ctx, "Wen")
    exchange(remote, ben, ana)
    assert "Beta pays late" not in briefing.brief(ana.ctx, "Wen").data.markdown
