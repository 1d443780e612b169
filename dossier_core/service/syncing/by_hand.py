"""Sync as the commands do it: in step with the background, and with what that left unsaid."""

from collections.abc import Callable

from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.syncing import notices, rounds
from dossier_core.service.syncing.status import RemoteStatus, status
from dossier_core.sync import schedule


def sync_now(ctx: Context, *, on_wait: Callable[[], None]) -> Result[list[RemoteStatus]]:
    """A round that works ends the pause which failed ones have earned."""
    try:
        result = rounds.sync(ctx, wait=False)
    except DossierError as error:
        if error.code != "store_busy":
            raise
        on_wait()
        result = rounds.sync(ctx)
    if any(remote.reached for remote in result.data):
        schedule.note_end(ctx.store, reached=True)
    return _with_untold(ctx, result)


def status_and_news(ctx: Context) -> Result[list[RemoteStatus]]:
    return _with_untold(ctx, status(ctx))


def _with_untold(ctx: Context, result: Result[list[RemoteStatus]]) -> Result[list[RemoteStatus]]:
    said = set(result.warnings).union(*(remote.troubles for remote in result.data))
    untold = [text for text in notices.take_untold(ctx) if text not in said]
    return result.warn(*(Notice("sync_news", text) for text in untold))
