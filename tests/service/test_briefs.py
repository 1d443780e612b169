import os
from datetime import timedelta

import pytest

from dossier_core.model import delegation, monitors
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.citations import without_citations
from dossier_core.model.sections import SectionEdit
from dossier_core.service import history, meeting, sessions
from dossier_core.service.board import board
from dossier_core.service.briefing import brief
from dossier_core.service.delegating import delegate
from tests.support import (
    BODY,
    NOW,
    POSTGRES,
    append,
    body_of,
    create,
    hand_edit,
    opened,
    refused,
    save,
    state,
    stdio_agent,
)


class Clock:
    now = NOW - timedelta(40)

    def days_ago(self, days):
        self.now = NOW - timedelta(days)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ctx(home, clock):
    return opened(home, lambda: clock.now)


def test_a_brief_is_the_net_of_a_known_sequence_of_changes(ctx, home, clock):
    create(ctx, lead="Wen Okafor", open_questions=["Old?"], due_date="2027-02-01")
    for name, lead in (
        ("Quiet *one*", "wen  okafor"),
        ("Shipped", "Wen Okafor"),
        ("Handed on", "Wen Okafor"),
        ("Other", "Ada"),
    ):
        create(ctx, name, lead=lead)
    clock.days_ago(9)
    append(ctx, "- Said before the meeting.")
    clock.days_ago(7)
    meeting.mark_met(ctx, "wen")
    clock.days_ago(3)
    for status in ("waiting", "blocked"):
        save(
            ctx,
            fields={
                "status": status,
                "due_date": "2026-12-23",
                "open_questions": ["New?"],
                "next_action": "Ask",
            },
        )
    decided = SectionEdit("Decisions", "- Go. [src:@n#L1]")
    [source] = save(
        ctx, sections=[decided], artifacts=[NewArtifact("Call", "go", ref="n")]
    ).data.artifact_ids
    hand_edit(home / "pricing/dossier.md", "- One.", "- One.\n- By hand.")
    save(ctx, "shipped", fields={"status": "resolved"})
    save(ctx, "handed-on", fields={"lead": "Ada"})
    clock.days_ago(0)
    assert brief(ctx, "WEN OKAFOR").data.markdown == (
        "# 1:1 with Wen Okafor\n\nSince you last met, Fri 12/18 (7 days ago).\n\n"
        "## To discuss\n\n"
        "- **Pricing**: blocked; overdue by 2 days (due 12/23)\n"
        "- **Quiet \\*one\\***: gone quiet: untouched for 40 days\n\n"
        "## What changed\n\n"
        "### Pricing (blocked · due 12/23)\n"
        "- Status: active → blocked\n- Due: 02/01/27 → 12/23\n"
        "- No longer asked: Old?\n"
        f"- **Decided:** Go. [src:{source}#L1]\n- **Found:** By hand.\n"
        f"- **New source:** Call [src:{source}]\n"
        "- **New question:** New?\n- **Next:** Ask\n\n"
        "### Handed on (active)\n- Lead: Wen Okafor → Ada\n\n"
        "## Finished\n\n### Shipped (resolved)\n- Status: active → resolved\n\n"
        "## Unchanged\n\n- **Quiet \\*one\\*** (active)\n"
    )
    assert board(ctx).changed == {"pricing", "shipped"}
    assert "Said before" in brief(ctx, "wen", "10d").data.markdown


def test_meeting_sets_the_baseline_survives_a_rename_and_can_be_undone(ctx, clock):
    create(ctx, lead="Wen")
    clock.days_ago(2)
    append(ctx, "- Recent.")
    clock.days_ago(0)
    first = brief(ctx, "Wen").data.markdown
    assert "14 days" in first and "Recent." in first
    meeting.mark_met(ctx, "Wen")
    for status in ("blocked", "active"):
        save(ctx, fields={"status": status})
    assert meeting.rename_lead(ctx, "wen", "Wen O.").data.slugs == ["pricing"]
    after = brief(ctx, "Wen O.").data
    assert (after.last_met, after.changed, board(ctx).changed) == (NOW, [], frozenset())
    assert meeting.mark_met(ctx, "Wen O.", undo=True).data.last_met is None


def test_a_hand_edit_of_a_go_file_counts_after_a_meeting(go_home, cli):
    cli("met", "tomas")
    hand_edit(go_home / POSTGRES / "dossier.md", "status: active", "status: Waiting")
    assert "- Status: active → waiting" in cli("brief", "--lead", "Tomás Ibáñez").stdout


async def test_the_tool_and_the_command_give_the_same_brief(go_home, cli):
    async with stdio_agent(go_home) as agent:
        for_agents = (await agent("brief", lead="priya"))["markdown"]
        assert for_agents == cli.data("brief", "--lead", "priya")["markdown"]
        assert without_citations(for_agents) == cli("brief", "--lead", "priya").stdout
        events = await agent("history", id=POSTGRES)
        await agent("history", id=POSTGRES, action="restore", revision=events[-1]["revision"])
        assert "+Just opened." in (await agent("history", id=POSTGRES, action="diff"))["diff"]


def test_the_go_stores_history_has_a_timeline_diffs_and_restores(go_home, cli):
    events = cli.data("history", POSTGRES)
    assert [events[n]["changes"] for n in (1, -1)] == [["edited Current State"], ["created"]]
    assert "-Staging replica is built and in sync." in cli("diff", POSTGRES).stdout
    assert "+lead: Tomás Ibáñez" in cli("diff", POSTGRES, "c2194", "rev_6ee9").stdout
    before = cli.json("show", POSTGRES)
    cli("restore", POSTGRES, "rev_7fbb")
    assert "built and in sync" in cli("show", POSTGRES).stdout
    cli("restore", POSTGRES, before["revision"])
    assert cli.json("show", POSTGRES)["distilled_state"] == before["distilled_state"]
    assert 'status "active"→"archived"' in cli("history", "pager-noise-cleanup").stdout
    cli("restore", POSTGRES, "../dossier", code=1)


def test_a_hand_edit_is_in_the_timeline_before_anything_records_it(ctx, home, clock):
    create(ctx)
    file = home / "pricing/dossier.md"
    hand_edit(file, "Drafted", "Done")
    os.utime(file, ((NOW - timedelta(5)).timestamp(),) * 2)
    clock.days_ago(0)
    latest = history.timeline(ctx, "pricing").data[0]
    assert (latest.actor, latest.changes, latest.ts) == (
        "hand edit",
        ["edited Current State"],
        NOW - timedelta(5),
    )


def test_monitors_that_are_due_are_listed_on_resume(ctx, clock):
    clock.days_ago(0)
    lines = (
        "- [SLACK: #a](https://x.test/a_(b)): Why. (Last polled: 2026-12-20)\n"
        "* [DOC: b](https://x.test/b): Fresh. (last polled: 25 Dec 2026)\n"
        "- [MAIL: c](u): Never.\n- Not a monitor.\n"
    )
    create(ctx, body=f"## active monitors\n{lines}")
    assert [monitor.age_days for monitor in monitors.find_all(body_of(ctx), NOW.date())] == [
        5,
        0,
        None,
    ]
    assert sessions.resume(ctx._replace(session_id="s"), "pricing").next_actions == [
        "Poll SLACK: #a https://x.test/a_(b) (polled 5 days ago): Why.",
        "Poll MAIL: c u (no date of last polling): Never.",
    ]


@pytest.mark.parametrize(
    "form",
    [
        "## Delegation\n- {}: {}\n",
        "## Delegation contract\n**{}:** {}\n",
        "## Delegation\n### {}\n{}\n",
        "## {}\n\n{}\n",
    ],
)
def test_a_contract_reads_in_the_forms_people_write(form):
    assert delegation.contract(form.format("decision rights", "Up to $500.")) == {
        "Decision Rights": "Up to $500."
    }


def test_the_note_comes_from_the_contract_and_says_what_moved_and_when(ctx, clock):
    create(ctx, lead="Wen", due_date="2027-01-10")
    with refused("not_found", "/dossier-delegate"):
        delegate(ctx, "pricing")
    contract = "- Agreed: 2026-11-15\n- Objective: Ship. [src:art_x]\n- Escalation: Ask Ada."
    append(ctx, contract, "Delegation")
    assert delegate(ctx, "pricing").data.moved == []
    clock.days_ago(5)
    save(
        ctx,
        base=state(ctx).revision,
        body=body_of(ctx).replace("Ask Ada", "Ask Bo"),
        fields={"due_date": "2027-01-20"},
    )
    clock.days_ago(1)
    append(ctx, "- Unrelated.")
    found = delegate(ctx, "pricing").data
    assert found.moved == [
        "Escalation moved on 2026-12-20: Ask Ada. → Ask Bo.",
        "Due date moved on 2026-12-20: 2027-01-10 → 2027-01-20",
    ]
    assert "## Objective\nShip.\n" in found.note and found.note.endswith("as a question\n")
    assert BODY.split("\n")[3] in found.note and "Validation" in found.missing
    save(ctx, base=state(ctx).revision, body=body_of(ctx).replace("2026-11-15", "2026-12-24"))
    assert delegate(ctx, "pricing").data.moved == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("## Findings\n", "## Findings\n- By hand.\n"), ("status: active", "status: blocked")],
)
def test_a_hand_edit_is_not_credited_to_the_go_tools_last_save(go_home, old, new):
    ctx = opened(go_home)
    slugs = [row.slug for row in board(ctx).rows]
    assert not [
        slug
        for slug in slugs
        for event in history.timeline(ctx, slug).data
        if event.actor == "hand edit"
    ]
    hand_edit(go_home / "flaky-ci-tests/dossier.md", old, new)
    latest, before = history.timeline(ctx, "flaky-ci-tests").data[:2]
    assert latest.actor == "hand edit" and [change.split()[0] for change in before.changes] == [
        "next_action"
    ]
