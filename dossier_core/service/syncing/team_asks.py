"""In a shared topic an ask names both people, since "me" is someone else to each reader."""

from dossier_core.model import asks
from dossier_core.model.ask import Ask
from dossier_core.model.ask_line import checkbox
from dossier_core.model.ask_typing import SELF
from dossier_core.model.text import lines
from dossier_core.service.commit import Edit, commit
from dossier_core.service.context import Context
from dossier_core.service.people.ask_names import Names
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder


def name_both_sides(ctx: Context, folder: Folder, *, their_body: str = "") -> None:
    """Write the user's name where an ask implies it. Those in `their_body` are left alone."""

    def decide(current: Document) -> Edit:
        body = _named(ctx, current, their_body)
        return Edit(body=body, message="asks name both people", touch=False)

    current = folder.read()
    if _named(ctx, current, their_body) != current.body:
        commit(ctx, folder, decide)


def _named(ctx: Context, version: Document, their_body: str) -> str:
    found = [ask for ask in asks.asks_in(version.body, home=version.id) if _sides_left_open(ask)]
    if not found:
        return version.body
    theirs = {ask.id for ask in asks.asks_in(their_body, home=version.id)}
    names = Names(ctx)
    rows = list(lines(version.body))
    for ask in found:
        box = checkbox(rows[ask.line])
        if box and ask.id not in theirs and names.resolved(ask):
            details = dict.fromkeys(_sides_left_open(ask), names.me)
            rows[ask.line] = box.with_details(details).line
    return "".join(rows)


def _sides_left_open(ask: Ask) -> list[str]:
    sides = {"from": ask.giver, "to": ask.taker}
    return [key for key, name in sides.items() if name.lstrip("@").lower() in ("", *SELF)]
