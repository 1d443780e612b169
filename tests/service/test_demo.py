from dossier_core.model.ask import STATES
from dossier_core.service.demo import build_demo
from dossier_core.service.people import asks, capturing, persons
from tests.support import NOW, opened


def test_the_demo_has_people_asks_notes_and_private_things(home, tmp_path):
    build_demo(home, tmp_path / "cache", NOW)
    ctx = opened(home, lambda: NOW, "app")
    everyone = persons.list_people(ctx)
    assert not everyone.warnings
    assert any(not one.topics and one.agenda for one in everyone.data)
    assert any(one.timezone for one in everyone.data)
    assert all("sample" in page.body for page in persons.pages(ctx))
    rows = asks.list_asks(ctx, closed=True).data
    assert {row.state for row in rows if row.giver == ctx.author} == set(STATES)
    assert {row.state for row in rows if row.taker == ctx.author} == set(STATES)
    assert len(capturing.inbox(ctx).data) == 2
    assert len(capturing.private_notes(ctx)) == 1
    assert [row.private for row in ctx.store.catalog.snapshot().rows].count(True) == 1


def test_person_show_has_asks_both_ways_and_meetings_and_nothing_private(home, tmp_path, cli):
    build_demo(home, tmp_path / "cache", NOW)
    maya = cli.data("person", "show", "ml")
    assert {row["from"] for row in maya["asks_from"]} == {"Maya Lindqvist"}
    assert [row["text"] for row in maya["asks_to"]] == ["Approve the 25% cap with finance"]
    latest, _first = maya["meetings"]
    assert "The pilot customer can start" in latest["noted"][0]
    assert "Introduce the pilot customer" in latest["closed"][0]
    assert "pay review" not in str(maya)
    assert cli.data("person", "show", "zoe")["local_time"].endswith("+09:00")
    jonas = cli("person", "show", "jonas")
    assert "Webhook retries" in jonas.stdout and "reorganisation" not in jonas.stdout
    assert "private was left out" in jonas.stderr
    assert cli.data("met", "legal")["lead"] == "Ravi Menon"
    assert "How much notice" in cli("brief", "--lead", "legal").stdout
