import os
from datetime import timedelta

import pytest

from dossier_core.model.notices import code_of
from dossier_core.service.people import digest as digesting
from dossier_core.service.people.asks import add_ask, set_state
from dossier_core.service.people.capturing import capture
from dossier_core.service.people.digest import digest
from dossier_core.service.people.privacy import set_private
from dossier_core.service.people.today import mark_looked, today
from tests.support import NOW, append, conflict_from, create, hand_edit, opened, refused, save
from tests.support import state as state_of


class Clock:
    now = NOW

    def __call__(self):
        return self.now

    def skip(self, **length):
        self.now += timedelta(**length)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ctx(home, clock):
    context = opened(home, clock)
    yield context
    context.store.catalog.close()


def texts(matters):
    return [matter.text for matter in matters]


def test_today_has_what_is_owed_late_blocked_waiting_and_unfiled(ctx, clock):
    create(ctx, lead="Maya Chen")
    create(ctx, "Audit", status="blocked")
    create(ctx, "Launch", due_date="2026-12-20")
    create(ctx, "Shipped", due_date="2026-12-20", status="resolved")
    me = ctx.author
    add_ask(ctx, "Budget", giver=me, taker="Maya Chen", topic="pricing", due="tue")
    add_ask(ctx, "Churn model", giver="Maya Chen", taker=me, due="tomorrow")
    patient = add_ask(ctx, "Deck", giver="Maya Chen", taker=me, due="tomorrow").data
    set_state(ctx, patient.id, "promised", promised="end of month")
    base = state_of(ctx).revision
    save(ctx, fields={"next_action": "One"})
    conflict_from(ctx, base=base, fields={"next_action": "Two"})
    capture(ctx, "Call Legal")
    clock.skip(days=2)

    day = today(ctx).data
    assert [(each.text, each.detail) for each in day.owed] == [
        ("Budget", "to Maya Chen · due Tue 12/29 · Pricing")
    ]
    assert texts(day.overdue) == ["Churn model", "Launch", "Audit"]
    assert texts(day.waiting) == ["Pricing"]
    assert texts(day.inbox) == ["Call Legal"]


def test_only_what_agents_changed_since_the_last_look_is_news(ctx, clock):
    agent = ctx._replace(actor="agent")
    create(ctx)
    create(ctx, "Audit")
    create(agent, "Launch")
    assert texts(today(ctx).data.changed) == ["Launch"]
    mark_looked(ctx)
    clock.skip(hours=1)
    append(agent, "- Two.")
    append(ctx, "- Mine.", ref="audit")
    [change] = today(ctx).data.changed
    assert (change.text, change.detail) == ("Pricing", "Findings · today")
    mark_looked(ctx)
    assert not today(ctx).data.changed


def test_what_is_private_is_only_on_the_apps_own_screen(ctx):
    create(ctx, "Pay review", status="blocked", lead="Maya Chen")
    append(ctx, "- Raise it.", "Decisions", "pay-review")
    add_ask(ctx, "Pay bands", giver="Maya Chen", taker=ctx.author, topic="pay-review")
    add_ask(ctx, "Pay letter", giver=ctx.author, taker="Maya Chen", topic="pay-review")
    set_private(ctx, "pay-review", True)
    capture(ctx, "Pay gap", private=True)
    for result in (today(ctx), digest(ctx)):
        assert "Pay" not in repr(result)
        assert list(map(code_of, result.warnings)) == ["private_left_out"]
    sections = today(ctx, private=True).data.sections
    assert [matter.private for each in sections for matter in each.matters] == [True] * 3


def test_the_digest_has_the_periods_news_by_priority_without_citations(ctx, clock):
    create(ctx, lead="Maya Chen")
    create(ctx, "Launch", importance="high", urgency="high")
    create(ctx, "Audit", status="blocked", next_action="Get *logs* [src:art_0123456789ab]")
    create(ctx, "Old", status="resolved")
    create(ctx, "Hiring")
    append(ctx, "- Keep seats.", "Decisions")
    clock.skip(days=10)
    append(ctx, "- [2027-01-04] Charge by use [src:art_0123456789ab#L1-L2].", "Decisions")
    append(ctx, "- [2026-03-01] Decided long ago.", "Decisions")
    append(ctx, "- Ship in March.", "Decisions", "launch")
    append(ctx, "- A late remark.", ref="old")
    save(ctx, "hiring", fields={"status": "resolved"})
    add_ask(ctx, "Churn model", giver="Maya Chen", taker=ctx.author, due="fri", raised=False)

    assert [line for line in digest(ctx).data.markdown.splitlines() if line] == [
        "# Update",
        "Mon 12/28/26 to Mon 01/04/27.",
        "## Finished",
        "- **Hiring**: resolved",
        "## Decided",
        "- **Launch**: Ship in March.",
        "- **Pricing**: Charge by use.",
        "## At risk",
        r"- **Audit**: blocked · next: Get \*logs\*",
        "## Needed from others",
        "- **Maya Chen**: Churn model · due Fri 01/08 · not asked yet",
    ]
    assert "Keep seats." in digest(ctx, "last month").data.markdown
    with refused("invalid_input", "future"):
        digest(ctx, "next friday")


def test_a_decision_typed_in_an_editor_is_in_the_digest(ctx, clock, home):
    create(ctx)
    clock.skip(days=10)
    path = home / "pricing" / "dossier.md"
    hand_edit(path, "## Findings", "## Decisions\n- By hand.\n\n## Findings")
    os.utime(path, (clock.now.timestamp(),) * 2)
    assert "By hand." in digest(ctx).data.markdown


def test_a_busy_week_stays_on_one_page_and_says_what_it_left_out(ctx, monkeypatch):
    monkeypatch.setattr(digesting, "_MOST_READ", 25)
    body = f"## Decisions\n- Go.\n\n## Asks\n- [ ] Sign (from: Maya Chen; to: {ctx.author})\n"
    for number in range(30):
        create(ctx, f"Stuck {number}", body, status="blocked")
        create(ctx, f"Done {number}", status="resolved")
    create(ctx, "Vital", body, status="blocked", importance="high", urgency="high")
    found = digest(ctx).data
    assert len(found.markdown.splitlines()) <= 80
    assert len(found.at_risk.points) + found.at_risk.left_out == 31
    assert found.markdown.count("left out for room") == 4
    assert "11 more changed topics" in found.markdown
    for part in (found.decided, found.at_risk, found.needed):
        assert part.points[0].topic == "vital"


def test_the_commands_print_the_day_and_the_week(cli, home):
    context = opened(home, actor="agent")
    create(context, status="blocked")
    context.store.catalog.close()
    assert texts_of(cli.data("today")["changed"]) == ["Pricing"]
    assert "Changed by agents" in cli("today").stdout
    again = cli("today").stdout
    assert "Pricing · blocked" in again and "Changed by agents" not in again
    assert "**Pricing**: blocked" in cli("digest", "--since", "last week").stdout
    assert "not a date" in cli("digest", "--since", "soon", code=1).stderr


def texts_of(rows):
    return [row["text"] for row in rows]
