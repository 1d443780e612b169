"""Logs go to a file in the cache folder: the screen and standard output belong to others."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from dossier_core.store.root import Store


def log_path(store: Store) -> Path:
    return store.cache / "dossier.log"


def log_to_file(store: Store) -> None:
    with suppress(OSError):
        store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log_path(store), maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
    )
    logging.raiseExceptions = False
    logging.basicConfig(
        handlers=[handler], format="%(asctime)s %(process)d %(name)s %(message)s", force=True
    )
    logging.captureWarnings(True)
