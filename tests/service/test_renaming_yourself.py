"""Asks hold your name, so they must be able to follow it."""

from dossier_core.service.people import asks
from dossier_core.service.renaming_leads import rename_lead
from tests.support import create, opened


def test_asks_follow_your_name_after_you_have_changed_it(ctx, home):
    create(ctx, "Pricing", lead="Maya Chen")
    asks.add_ask(ctx, "Budget", taker="Maya Chen", topic="pricing")
    asks.add_ask(ctx, "Redlines", giver="Maya Chen")
    old_name = ctx.author
    ctx.store.config_path.write_text("me: Robin Vale\n")
    renamed = opened(home)

    rename_lead(renamed, old_name, "Robin Vale")

    sides = {ask.text: (ask.giver, ask.taker) for ask in asks.list_asks(renamed).data}
    assert sides == {"Budget": ("Robin Vale", "Maya Chen"), "Redlines": ("Maya Chen", "Robin Vale")}
