import shutil
from datetime import UTC, datetime, timedelta

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.leads import Scope
from dossier_core.model.sections import SectionEdit
from dossier_core.service.briefing import brief, to_share
from dossier_core.service.meeting import add_note, mark_met
from dossier_core.service.people import persons
from dossier_core.service.people.asks import add_ask, set_state
from dossier_core.service.people.capturing import capture
from dossier_core.service.people.opening import cover
from dossier_core.service.people.privacy import set_private
from dossier_core.service.people.recap import past_meetings, recap
from tests.support import append, create, hand_edit, opened, refused, save, stdio_agent

MAYA = "Maya Chen"


class Clock:
    now = datetime(2026, 11, 6, 10, tzinfo=UTC)  # a Friday

    def on(self, **passed):
        self.now += timedelta(**passed)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ctx(home, clock):
    home.mkdir()
    (home / "config.yaml").write_text("schema_version: 3\nme: Sam Okafor\nchase_days: 5\n")
    context = opened(home, lambda: clock.now)
    create(context, "Pricing", lead=MAYA)
    create(context, "Hiring", lead="Ada Obi")
    clock.on(days=3)
    return context


def parts(ctx, lead="maya", **options):
    found = {}
    for ask in brief(ctx, lead, **options).data.asks:
        found.setdefault(ask.part, []).append(ask.text)
    return found


def places(made):
    return [(item.part, item.id) for item in made.items]


def test_three_weekly_meetings_raise_promise_chase_and_close_asks(ctx, clock):
    # Monday 9 November.
    churn = add_ask(ctx, "Churn model", giver=MAYA, topic="pricing", due="2026-11-20").data
    panel = add_ask(ctx, "Panel names", giver=MAYA, topic="hiring", raised=False).data
    budget = add_ask(ctx, "Budget sign-off", taker=MAYA).data
    add_ask(ctx, "Offer letter", giver="Ada Obi", topic="hiring")
    for item in ("Career plan", "Holiday cover"):
        capture(ctx, item, person=MAYA)
    assert parts(ctx) == {
        "owe": ["Budget sign-off"],
        "to_raise": ["Panel names"],
        "on_its_way": ["Churn model"],
    }
    set_state(ctx, panel.id, "raised")
    set_state(ctx, churn.id, "promised", promised="2026-11-18")
    add_note(ctx, "pricing", "Three tiers", decision=True, by=f"1:1 with {MAYA}")
    add_note(ctx, "pricing", "She seems stretched", decision=False)
    cover(ctx, "maya", "Career plan")
    before_marking = recap(ctx, "maya").data.markdown
    assert before_marking == (
        "# Recap: Sam Okafor and Maya Chen, Mon 11/09/26\n\n"
        "## Decided\n\n- Three tiers · Pricing\n\n"
        "## Who does what\n\n"
        "- **Maya Chen:** Churn model · due Fri 11/20 · promised for Wed 11/18 · Pricing\n"
        "- **Maya Chen:** Panel names · Hiring\n"
        "- **Sam Okafor:** Budget sign-off\n"
    )
    assert mark_met(ctx, "maya").data.recap == before_marking
    assert recap(ctx, "maya").data.markdown == before_marking

    clock.on(days=2)
    set_state(ctx, budget.id, "done")
    clock.on(days=5)
    assert brief(ctx, "maya").data.markdown == (
        "# 1:1 with Maya Chen\n\nSince you last met, Mon 11/09 (7 days ago).\n\n"
        "## To chase\n\n- [ ] Panel names · raised Mon 11/09 · Hiring\n\n"
        "## On its way\n\n- [ ] Churn model · due Fri 11/20 · promised for Wed 11/18 · Pricing\n\n"
        "## Delivered\n\n- [x] Budget sign-off · done Wed 11/11\n\n"
        "## Agenda\n\n- [ ] Holiday cover\n\n"
        "## Unchanged\n\n- **Pricing** (active)\n"
    )
    set_state(ctx, panel.id, "promised", promised="2026-11-19")
    cover(ctx, "maya", "Holiday cover")
    assert "Three tiers" not in mark_met(ctx, "maya").data.recap

    clock.on(days=3)
    set_state(ctx, panel.id, "done")
    clock.on(days=4)
    assert parts(ctx) == {"to_chase": ["Churn model"], "delivered": ["Panel names"]}
    assert not brief(ctx, "maya").data.agenda
    set_state(ctx, churn.id, "done")
    assert not brief(ctx, "maya").data.changed
    assert mark_met(ctx, "maya").data.recap.endswith("## Done\n\n- Churn model · Pricing\n")

    clock.on(days=7)
    assert parts(ctx) == {}
    third, second, first = past_meetings(ctx, MAYA).data
    assert (third.noted, third.closed) == ([], ["**Done:** Churn model · Pricing"])
    assert (second.noted, second.closed) == (["**Covered:** Holiday cover"], [])
    assert first.noted == [
        "**Decided:** Three tiers (By: 1:1 with Maya Chen) · Pricing",
        "**Note:** She seems stretched · Pricing",
        "**Covered:** Career plan",
    ]
    mark_met(ctx, "maya", undo=True)
    assert parts(ctx) == {"delivered": ["Churn model", "Panel names"]}
    assert len(past_meetings(ctx, MAYA).data) == 2


def test_an_ask_closed_just_after_a_meeting_is_delivered_at_the_next(ctx, home, clock):
    append(ctx, "- [ ] @Maya review the deck", heading="Asks")
    mark_met(ctx, "maya")
    clock.on(hours=1)
    hand_edit(home / "pricing/dossier.md", "[ ] @Maya", "[x] @Maya")
    assert parts(ctx) == {"delivered": ["review the deck"]}
    assert not brief(ctx, "maya").data.changed


def test_nothing_moves_or_vanishes_while_the_brief_is_open(ctx):
    create(ctx, "Roadmap", lead=MAYA, status="blocked")
    first = add_ask(ctx, "First", giver=MAYA, raised=False, due="2026-12-01").data
    second = add_ask(ctx, "Second", giver=MAYA, raised=False, due="2026-12-02").data
    capture(ctx, "Career plan", person=MAYA)
    mark_met(ctx, "maya")
    opening = brief(ctx, "maya").data

    set_state(ctx, first.id, "done")
    set_state(ctx, second.id, "raised")
    urgent = add_ask(ctx, "Urgent", giver=MAYA, raised=False, due="2026-11-10").data
    cover(ctx, MAYA, "Career plan")
    add_note(ctx, "pricing", "Said just now", decision=False)
    save(ctx, "roadmap", fields={"status": "resolved"})
    later = brief(ctx, "maya", earlier=opening).data

    expected = places(opening)
    expected.insert(2, ("to_raise", urgent.id))
    assert places(later) == expected
    assert places(brief(ctx, "maya").data) != expected
    rows = later.markdown.split("\n")
    shown = {item.id: "\n".join(rows[item.first_line : item.end_line]) for item in later.items}
    assert shown[first.id].startswith("- [x] First")
    assert shown["Career plan"] == "- [x] Career plan"
    assert "Said just now" in shown["pricing"]


def test_a_brief_stays_open_when_the_last_topic_is_handed_on(ctx):
    opening = brief(ctx, "ada").data
    save(ctx, "hiring", fields={"lead": MAYA})
    assert places(brief(ctx, Scope("Ada Obi"), earlier=opening).data) == places(opening)


def test_a_recap_has_what_was_decided_together_in_someone_elses_topic(ctx):
    add_ask(ctx, "Panel names", giver=MAYA, topic="hiring")
    add_note(ctx, "hiring", "Two rounds", decision=True, by=f"1:1 with {MAYA}")
    add_note(ctx, "hiring", "No agency", decision=True, by="1:1 with Ada Obi")
    to_send = recap(ctx, "maya").data.markdown
    assert "- Two rounds · Hiring" in to_send
    assert "No agency" not in to_send


def test_only_an_ask_between_other_people_is_news_of_a_topic(ctx):
    mark_met(ctx, "maya")
    add_ask(ctx, "Churn model", giver=MAYA, topic="pricing")
    assert not brief(ctx, "maya").data.changed
    add_ask(ctx, "Headcount", giver="Ada Obi", topic="pricing")
    [statement] = brief(ctx, "maya").data.changed[0].statements
    assert "Headcount" in statement.text


def test_a_person_who_leads_nothing_is_briefed_and_met(ctx):
    persons.add_person(ctx, "Noor Haddad", aliases=["legal"])
    add_ask(ctx, "Contract review", giver="Noor Haddad", topic="pricing")
    assert parts(ctx, "legal") == {"on_its_way": ["Contract review"]}
    met = mark_met(ctx, "noor").data
    assert brief(ctx, "noor").data.last_met == met.last_met == ctx.store.now()


def test_an_agenda_typed_by_hand_is_ticked_in_place(ctx):
    body = "## agenda\n* One\n  - detail\n1. [ ] Two\n- [ ] @Maya an ask\n\n## Other\n- Two\n"
    persons.edit_page(ctx, MAYA, lambda _: body)
    one, two = brief(ctx, "maya").data.agenda
    cover(ctx, MAYA, one.text)
    cover(ctx, MAYA, two.text)
    ticked = body.replace("* One", "* [x] One").replace("[ ] Two", "[x] Two")
    assert persons.page_of(ctx, MAYA).body == ticked
    cover(ctx, MAYA, two.text, covered=False)
    assert brief(ctx, "maya").data.agenda == [two]
    with refused("not_found", "no longer on the agenda"):
        cover(ctx, MAYA, "Three")


def test_a_new_topic_gets_a_few_lines_and_what_is_noted_in_the_meeting(ctx):
    findings = "".join(f"- Finding {number}.\n" for number in range(30))
    body = f"## Findings\n{findings}\n## Decisions\n- Go.\n\n## Current State\nHalf way.\n"
    create(ctx, "Long", body, lead="Wen", open_questions=[f"{n}?" for n in range(9)])
    opening = brief(ctx, "wen").data
    [item] = opening.items
    assert item.end_line - item.first_line <= 8
    assert "Half way." in opening.markdown
    append(ctx, "- Found in the meeting.", ref="long")
    assert "Found in the meeting." in brief(ctx, "wen", earlier=opening).data.markdown


@pytest.fixture
def secrets(ctx, clock):
    create(ctx, "Hush reorg", lead=MAYA)
    add_ask(ctx, "Hush chart", giver=MAYA, topic="hush-reorg")
    add_note(ctx, "hush-reorg", "Hush decision", decision=True)
    set_private(ctx, "hush-reorg", True)
    capture(ctx, "Hush pay", person=MAYA, private=True)
    capture(ctx, "Hush doubt", topic="pricing", private=True)


def test_only_the_apps_own_screen_has_what_is_private(ctx, secrets):
    on_screen = brief(ctx, "maya", private=True)
    for text in ("Hush reorg (private)", "Hush chart", "Hush pay", "Hush doubt"):
        assert text in on_screen.data.markdown
    assert not on_screen.warnings
    shared = to_share(ctx, "maya", earlier=on_screen.data)
    assert shared.warnings == ["Left out: 1 private topic, 1 private ask, 2 private notes."]
    met = mark_met(ctx, "maya")
    assert [warning.code for warning in met.warnings] == ["private_left_out"]
    outward = (shared, met, recap(ctx, "maya"), past_meetings(ctx, MAYA), brief(ctx, "all"))
    assert "hush" not in repr(outward).lower()
    assert "Hush decision" in repr(past_meetings(ctx, MAYA, private=True))


def test_minutes_stay_private_when_their_topic_is_gone(ctx, home, secrets):
    mark_met(ctx, "maya")
    shutil.rmtree(home / "hush-reorg")
    assert "Hush" not in repr((recap(ctx, "maya"), past_meetings(ctx, MAYA)))


def test_redacting_reaches_the_minutes(ctx, cli):
    add_note(ctx, "pricing", 'The word is tür"schloss99', decision=True)
    mark_met(ctx, "maya")
    cli("redact", "-y", stdin='tür"schloss99')
    [met] = past_meetings(ctx, MAYA).data
    assert "The word is" in met.noted[0]
    assert "schloss99" not in met.noted[0]


async def test_the_command_and_the_tool_leave_out_what_is_private(ctx, home, cli, secrets):
    done = cli("brief", "--lead", "maya", "--since", "2026-11-01")
    assert "Pricing" in done.stdout
    assert "hush" not in (done.stdout + done.stderr).lower()
    assert "Left out: 1 private topic" in done.stderr
    async with stdio_agent(home) as agent:
        reply = await agent.reply("brief", lead="maya", since="2026-11-01")
    assert "Pricing" in reply["data"]["markdown"]
    assert "hush" not in str(reply).lower()
    assert not reply["warnings"]


async def test_only_agents_get_citations(ctx, home, cli):
    mark_met(ctx, "maya")
    edits = [
        SectionEdit("Decisions", "- Go. [src:@call#L1]"),
        SectionEdit("Notes", f"- {'long ' * 77}[src:@call#L1] and on."),
    ]
    save(ctx, sections=edits, artifacts=[NewArtifact("Call", "go", ref="call")])
    add_ask(ctx, "Churn model", giver=MAYA)
    printed = cli("brief", "--lead", "maya").stdout
    for text in (printed, to_share(ctx, "maya").data, recap(ctx, "maya").data.markdown):
        assert "Go." in text
        assert "[src:" not in text
    async with stdio_agent(home) as agent:
        assert "Go. [src:art_" in (await agent("brief", lead="maya"))["markdown"]
    assert "- **Maya Chen:** Churn model" in cli("met", "maya").stdout


async def test_many_asks_come_in_pages_before_the_topics(ctx, home):
    texts = [f"Ask {number} {'of some length ' * 10}end" for number in range(150)]
    append(ctx, "\n".join(f"- [ ] {text} (from: {MAYA})" for text in texts), heading="Asks")
    async with stdio_agent(home) as agent:
        pages = [(await agent("brief", lead="maya", page=page))["markdown"] for page in (1, 2)]
    assert "## To raise" in pages[0]
    assert [text for text in texts if "".join(pages).count(text) != 1] == []
