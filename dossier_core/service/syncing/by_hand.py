"""Sync as the commands do it: in step with the background, and with what that left unsaid."""

from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.syncing import notices, rounds
from dossier_core.service.syncing.status import RemoteStatus, status
from dossier_core.sync import schedule


def sync_now(ctx: Context) -> Result[list[RemoteStatus]]:
    """A round that works ends the pause which failed ones have earned."""
    result = rounds.sync(ctx)
    if any(remote.reached for remote in result.data):
        schedule.note_end(ctx.store, reached=True)
    return _with_untold(ctx, result)


def status_and_news(ctx: Context) -> Result[list[RemoteStatus]]:
    return _with_untold(ctx, status(ctx))


def _with_untold(ctx: Context, result: Result[list[RemoteStatus]]) -> Result[list[RemoteStatus]]:
    untold = [text for text in notices.take_untold(ctx) if text not in result.warnings]
    return result.warn(*(Notice("sync_news", text) for text in untold))
