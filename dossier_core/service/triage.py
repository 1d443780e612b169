"""One change to several topics at once, and its undo."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from dossier_core.model.errors import Code, DossierError, explained, invalid
from dossier_core.model.fields import checked
from dossier_core.model.notices import prefixed
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.tags import NO_TAG_CHANGE, TagChange
from dossier_core.service import saving
from dossier_core.service.commit import Saved
from dossier_core.service.context import Context


class Target(NamedTuple):
    ref: Ref
    base_revision: str = ""  # as the person saw it, so that an unseen change is not overwritten


class Failure(NamedTuple):
    dossier: Ref
    code: Code
    message: str


class Batch(NamedTuple):
    saved: Sequence[Saved]
    failed: Sequence[Failure]

    @property
    def changed(self) -> list[Saved]:
        return [saved for saved in self.saved if saved.revision != saved.previous_revision]


def update_all(
    ctx: Context,
    targets: Sequence[Target],
    fields: Mapping[str, object],
    tags: TagChange = NO_TAG_CHANGE,
) -> Result[Batch]:
    """A bad value changes nothing. A topic that cannot be saved does not stop the others."""
    if not fields and tags.is_empty:
        raise invalid("There is nothing to change. Give fields or tags.")
    updates = checked(fields, ctx.store.today())
    tags = tags.checked()
    steps = {}
    for target in targets:
        request = saving.SaveRequest(base_revision=target.base_revision, fields=updates, tags=tags)
        steps[target.ref] = partial(saving.save, ctx, target.ref, request)
    return _each(steps)


def undo_all(ctx: Context, saves: Sequence[Saved]) -> Result[Batch]:
    """A topic in which someone has changed the same field since stays as it is."""
    return _each({saved.slug: partial(saving.undo, ctx, saved) for saved in saves})


def _each(steps: Mapping[Ref, Callable[[], Result[Saved]]]) -> Result[Batch]:
    saved = []
    failed = []
    warnings: dict[str, str] = {}  # what is said of every topic is said once
    for ref, step in steps.items():
        try:
            with explained():
                result = step()
        except DossierError as error:
            failed.append(Failure(dossier=ref, code=error.code, message=error.message))
            continue
        saved.append(result.data)
        for warning in result.warnings:
            warnings.setdefault(warning, prefixed(ref, warning))
    return Result(Batch(saved=saved, failed=failed), list(warnings.values()))
