"""A footer that begins with the keys for what is under the cursor."""

from collections.abc import Mapping
from dataclasses import replace

from dossier_tui.screens.page import Page


def offer_first(page: Page, labels: Mapping[str, str]) -> None:
    """`labels` are by action. An empty one leaves a key its usual label."""
    usable = {binding.action: binding for binding in page.usable_keys()}
    first = [
        replace(usable[action], description=label or usable[action].description)
        for action, label in labels.items()
        if action in usable
    ]
    usual = [binding for action, binding in usable.items() if binding.show and action not in labels]
    page.offer_keys([*first, *usual])
