"""Filters, orders and snoozes, as `ls` and `dossier_list` get them."""

from datetime import timedelta

import pytest

from dossier_core.service import listing, saving
from dossier_core.service.people.today import today
from dossier_core.service.snoozing import snooze, undo_snooze
from tests.support import create, hand_edit, opened, refused, stdio_agent, tree


def fill(ctx):
    topics = {
        "Audit": {"lead": "Maya Chen", "due_date": "yesterday"},
        "Billing": {"lead": "Zoë Park", "due_date": "+7d", "status": "blocked"},
        "Churn": {"lead": "maya chen", "due_date": "+8d", "next_action": "Was blocked by #4521"},
        "Deck": {},
        "Exit": {"lead": "Maya Allen", "due_date": "yesterday", "status": "resolved"},
    }
    for name, fields in topics.items():
        create(ctx, name, body=f"## Findings\n- {name}.\n")
        saving.update(ctx, name.lower(), {"importance": "high", **fields})
    for slug, tags in {"audit": "[Risk/Fraud, q1]", "billing": "[risk]", "deck": "[risky]"}.items():
        hand_edit(ctx.store.home / slug / "dossier.md", "\nstatus:", f"\ntags: {tags}\nstatus:")
    return ctx


@pytest.fixture
def filled(ctx):
    return fill(ctx)


def slugs(ctx, **options):
    return " ".join(row.slug for row in listing.list_dossiers(ctx, **options).data)


def test_each_term_keeps_what_it_names(filled):
    expected = {
        "OVERDUE": "audit",
        "blocked": "billing",
        '"blocked"': "billing churn",
        "due:week": "audit billing",
        "due:+8d": "audit billing churn",
        "due:none": "deck",
        "lead:maya": "audit churn",
        'lead:"Maya Chen" due:week': "audit",
        "lead:zoe": "billing",
        "lead:none": "deck",
        "#RISK": "audit billing",
        "#risk/fraud #q1": "audit",
        "#4521": "churn",
        "status:resolved": "exit",
        "lead:maya chu": "churn",
    }
    assert {query: slugs(filled, query=query) for query in expected} == expected


def test_a_bad_term_is_refused_with_what_would_do(filled):
    advice = {
        "due:soon": "due: takes today, week",
        "lead:sam": "Leads: Maya Allen, Maya Chen, Zoë Park",
        "#ris": "#q1, #risk",
        "owner:maya": 'no filter "owner:"',
        "status:late": "active, waiting",
    }
    for query, saying in advice.items():
        with refused("invalid_input", saying):
            slugs(filled, query=query)


def test_blanks_and_finished_topics_sort_last_in_either_direction(filled):
    assert slugs(filled, sort="due", status="all") == "audit billing churn deck exit"
    assert slugs(filled, sort="-due", status="all") == "churn billing audit deck exit"
    assert slugs(filled, sort="-lead") == "billing audit churn deck"


def test_a_snoozed_topic_is_counted_and_returns_on_its_day_unchanged(filled, home):
    before = tree(home / "billing")
    snooze(filled, ["billing"], "+2d")
    listed = listing.list_dossiers(filled)
    assert "billing" not in slugs(filled) and "1 snoozed dossier left out" in listed.warnings[0]
    assert slugs(filled, query="snoozed") == "billing"
    assert [matter.text for matter in today(filled).data.overdue] == ["Audit"]
    start = filled.store.now()
    assert "billing" not in slugs(opened(home, lambda: start + timedelta(days=1)))
    assert "billing" in slugs(opened(home, lambda: start + timedelta(days=2)))
    assert tree(home / "billing") == before


def test_a_day_can_be_typed_as_the_screen_shows_it(filled):
    assert str(snooze(filled, ["deck"], "03/04/99").data[0].until) == "2099-03-04"
    assert slugs(filled, query="due:03/04/99") == "audit billing churn"


def test_a_snooze_that_cannot_hold_changes_nothing(filled):
    with refused("invalid_input", "ends after today"):
        snooze(filled, ["deck"], "today")
    with refused("invalid_input", "Exit is resolved"):
        snooze(filled, ["deck", "exit"], "+2d")
    assert slugs(filled, query="snoozed") == ""


def test_a_snooze_past_the_due_date_is_warned_of(filled):
    assert not snooze(filled, ["billing"], "+7d").warnings
    assert "before it comes back" in snooze(filled, ["billing"], "+8d").warnings[0]


def test_undo_restores_the_earlier_day_but_not_over_a_later_choice(filled):
    snooze(filled, ["deck"], "2099-01-01")
    changes = snooze(filled, ["deck", "audit"], "2099-02-01").data
    snooze(filled, ["audit"], "2099-03-01")
    undo_snooze(filled, changes)
    rows = listing.list_dossiers(filled, query="snoozed").data
    assert [row.snoozed_until for row in rows] == ["2099-03-01", "2099-01-01"]


async def test_agents_and_commands_filter_and_snooze_alike(filled, home, cli):
    async with stdio_agent(home) as agent:
        assert (await agent("snooze", id="audit", until="2099-01-01"))["until"] == "2099-01-01"
        found = await agent("list", filter="#risk", sort="-name")
        assert [row["slug"] for row in found] == ["billing", "audit"]
    assert "audit (snoozed)" in cli("ls", "#risk", "lead:maya").stdout
    assert "back in your lists" in cli("snooze", "audit", "off").stdout
    assert "No dossier matches" in cli("ls", "snoozed").stdout
