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
