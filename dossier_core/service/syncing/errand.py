"""One background round, as the process that `background.py` starts."""

import logging
import sys
from pathlib import Path

from dossier_core.model.errors import DossierError, explained
from dossier_core.service.context import Context
from dossier_core.service.syncing import notices, rounds
from dossier_core.service.syncing.background import IF_NEWS, errand_lock
from dossier_core.store import locks
from dossier_core.store.logs import log_path, log_to_file
from dossier_core.store.root import Store
from dossier_core.sync import schedule

log = logging.getLogger(__name__)
_PATIENCE = 120  # seconds for which it waits behind another


def run(ctx: Context, *, if_news: bool = False) -> bool:
    """Answers whether any remote was reached."""
    with locks.exclusive(errand_lock(ctx.store), _PATIENCE):
        reached = _attempt(ctx, if_news=if_news)
        schedule.note_end(ctx.store, reached=reached)
    return reached


def _attempt(ctx: Context, *, if_news: bool) -> bool:
    try:
        if if_news and rounds.found_no_news(ctx):
            return True
        with explained():
            result = rounds.sync(ctx)
    except DossierError as error:
        if error.code != "store_busy":  # as while a `dossier sync` is making a long first join
            notices.keep(ctx, [f"Sync stopped: {error.message}"])
        return False
    except Exception:
        log.exception("a round failed")
        notices.keep(ctx, [f"Sync failed unexpectedly. Details are in {log_path(ctx.store)}."])
        return False
    notices.keep(ctx, result.warnings)
    return any(remote.reached for remote in result.data)


def main(home: str, cache: str, *options: str) -> None:
    store = Store(Path(home), cache_folder=Path(cache))
    log_to_file(store)
    if not run(Context(store, actor="sync"), if_news=IF_NEWS in options):
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
