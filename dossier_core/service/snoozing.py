"""Putting topics out of the person's lists until a day. The topics themselves do not change."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model.dates import in_full, typed_date
from dossier_core.model.errors import invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.store import personal, snoozes

_WAKING = ("", "off", "none")


class Snoozed(NamedTuple):
    id: str
    slug: Slug
    until: date | None  # the day on which it comes back; None if it is awake
    was_until: date | None


def day_of_return(typed: str, today: date) -> date | None:
    """None for a text that ends a snooze."""
    if typed.strip().lower() in _WAKING:
        return None
    day = typed_date(typed, today)
    if day <= today:
        raise invalid(f"A snooze ends after today, and {in_full(day)} is not.")
    return day


def snooze(ctx: Context, refs: Sequence[Ref], until: str) -> Result[list[Snoozed]]:
    """All of them or, if one is refused, none. An `until` of "off" brings them back now."""
    day = day_of_return(until, ctx.store.today())
    slugs = {}
    warnings = []
    for ref in refs:
        folder = ctx.store.locate(ref)
        version = folder.read()
        fields = version.fields
        if day and not fields.live:
            raise invalid(f"{fields.name} is {fields.status}. Only a live topic can be snoozed.")
        if day and fields.due and fields.due < day:
            message = f"{fields.name} is due {in_full(fields.due)}, before it comes back."
            warnings.append(Notice("snoozed", message))
        slugs[version.id] = folder.slug
    changes = []
    with snoozes.lock(ctx.store):
        before = snoozes.current(ctx.store)
        for topic_id, slug in slugs.items():
            was_until = before.get(topic_id)
            if was_until != day:
                snoozes.append(ctx.store, topic_id, day)
            changes.append(Snoozed(id=topic_id, slug=slug, until=day, was_until=was_until))
    personal.written(ctx.store)
    return Result(changes, warnings)


def snooze_one(ctx: Context, ref: Ref, until: str) -> Result[Snoozed]:
    result = snooze(ctx, [ref], until)
    return Result(result.data[0], result.warnings)


def undo_snooze(ctx: Context, changes: Sequence[Snoozed]) -> None:
    """A snooze that has been changed again since stays as it is."""
    with snoozes.lock(ctx.store):
        now = snoozes.current(ctx.store)
        for change in changes:
            if now.get(change.id) == change.until != change.was_until:
                snoozes.append(ctx.store, change.id, change.was_until)
    personal.written(ctx.store)
