"""A footer that begins with the keys for what is under the cursor."""

from collections.abc import Mapping
from dataclasses import replace

from dossier_tui.screens.page import Page
from dossier_tui.widgets.bars import KeyBar


def offer_first(page: Page, labels: Mapping[str, str]) -> None:
    """`labels` are by action. An empty one leaves a key its usual label."""
    usable = {binding.action: binding for binding in page.usable_keys()}
    first = [
        replace(usable[action], description=label or usable[action].description)
        for action, label in labels.items()
        if action in usable
    ]
    usual = [binding for action, binding in usable.items() if binding.show and action not in labels]
    pinned = [binding for action, binding in usable.items() if action in ("back", "help")]
    page.query_one(KeyBar).offer([*first, *usual], pinned)
