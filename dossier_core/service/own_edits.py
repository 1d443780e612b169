"""The version that an edit starts from, when a screen may lag behind its person's own saves."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.fields import Fields, Value
from dossier_core.model.references import Ref
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context
from dossier_core.store.readers import base_version


class Base(NamedTuple):
    revision: str
    fields: Fields


def edit_base(
    ctx: Context, ref: Ref, shown: Base, keys: Sequence[str], own: Sequence[Saved]
) -> Base:
    """The stored version if only the `own` saves set it apart from the one shown in `keys`.

    Otherwise the one shown, so that saving over someone else's unseen change is a conflict.
    """
    folder = ctx.store.locate(ref)
    current = folder.read()

    def last_written(key: str) -> Value | None:
        for saved in reversed(own):
            before = base_version(ctx.store, folder, current, saved.previous_revision)
            after = base_version(ctx.store, folder, current, saved.revision)
            if before and after and key in before.fields.changes_to(after.fields):
                return after.fields.value(key)
        return None

    unseen = shown.fields.changes_to(current.fields)
    if all(unseen[key] == last_written(key) for key in keys if key in unseen):
        return Base(revision=current.revision, fields=current.fields)
    return shown
