"""One change to several topics at once, and its undo."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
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

Progress = Callable[[int, int], object]  # told how many topics are done, of how many
_Step = Callable[[], Result[Saved]]
# A save mostly waits for the disk, so many are made side by side. A few keep their order.
_TOPICS_A_THREAD = 50
_MOST_THREADS = 4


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


def _untold(_done: int, _total: int) -> None:
    pass


def check(ctx: Context, fields: Mapping[str, object], tags: TagChange) -> saving.SaveRequest:
    """The change that each topic gets. A bad value is refused here, before any is touched."""
    if not fields and tags.is_empty:
        raise invalid("There is nothing to change. Give fields or tags.")
    updates = checked(fields, ctx.store.today())
    return saving.SaveRequest(fields=updates, tags=tags.checked(), checks_lead=False)


def update_all(
    ctx: Context,
    targets: Sequence[Target],
    fields: Mapping[str, object],
    tags: TagChange = NO_TAG_CHANGE,
    *,
    progress: Progress = _untold,
) -> Result[Batch]:
    """A bad value changes nothing. A topic that cannot be saved does not stop the others."""
    change = check(ctx, fields, tags)
    about_lead = []
    if change.fields.get("lead"):
        from dossier_core.service.known_people import similar_name_warnings  # slow to import

        about_lead = similar_name_warnings(ctx, str(change.fields["lead"]))
    steps = {}
    for target in targets:
        request = change._replace(base_revision=target.base_revision)
        steps[target.ref] = partial(saving.save, ctx, target.ref, request)
    return _each(steps, progress).warn(*about_lead)


def undo_all(
    ctx: Context, saves: Sequence[Saved], *, progress: Progress = _untold
) -> Result[Batch]:
    """A topic in which someone has changed the same field since stays as it is."""
    return _each({saved.slug: partial(saving.undo, ctx, saved) for saved in saves}, progress)


def _each(steps: Mapping[Ref, _Step], progress: Progress) -> Result[Batch]:
    saved = []
    failed = []
    warnings: dict[str, str] = {}  # what is said of every topic is said once
    threads = min(1 + len(steps) // _TOPICS_A_THREAD, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        outcomes = zip(steps, pool.map(_tried, steps.values()), strict=True)
        for done, (ref, outcome) in enumerate(outcomes, start=1):
            progress(done, len(steps))
            if isinstance(outcome, DossierError):
                failed.append(Failure(dossier=ref, code=outcome.code, message=outcome.message))
                continue
            saved.append(outcome.data)
            for warning in outcome.warnings:
                warnings.setdefault(warning, prefixed(ref, warning))
    return Result(Batch(saved=saved, failed=failed), list(warnings.values()))


def _tried(step: _Step) -> Result[Saved] | DossierError:
    try:
        with explained():
            return step()
    except DossierError as error:
        return error
