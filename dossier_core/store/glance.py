"""The store in a few words: from its tally while that holds, and otherwise from the catalog."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model.listing import by_stored_priority
from dossier_core.store import tally
from dossier_core.store.catalog import SMALL_STORE, Catalog
from dossier_core.store.tally import Tally


class Glance(NamedTuple):
    total: int
    live: int
    unreadable: int
    top_names: list[str]


def glance(home: Path, catalog: Catalog) -> Glance:
    return _glance_at(tallied(home, catalog))


def remember(home: Path, catalog: Catalog) -> Glance:
    return _glance_at(_tally_anew(home, catalog))


def tallied(home: Path, catalog: Catalog) -> Tally:
    return tally.current(str(home)) or _tally_anew(home, catalog)


def may_have_links(home: Path, catalog: Catalog) -> bool:
    """False spares a large store without wikilinks a sweep for each topic that is shown.

    Its very first link, if typed by hand, counts once anything has looked at every topic.
    """
    if catalog.watched:
        return True  # asking the catalog costs nothing
    counted = tally.as_last_seen(str(home)) or _tally_anew(home, catalog)
    return counted.has_links or len(counted.stamps) <= SMALL_STORE


def _tally_anew(home: Path, catalog: Catalog) -> Tally:
    snapshot, signatures = catalog.signed_folders()
    counted = Tally()
    counted.count_in(by_stored_priority(snapshot.rows))
    counted.unreadable = {unreadable.folder for unreadable in snapshot.unreadable}
    # A folder that has gone since the snapshot must make the tally void, as must one that came.
    for folder in {*catalog.candidates(), *signatures}:
        counted.stamps[folder] = tally.stamp_of(signatures.get(folder))
    tally.keep(str(home), counted)
    return counted


def _glance_at(counted: Tally) -> Glance:
    return Glance(
        total=len(counted.live) + len(counted.closed),
        live=len(counted.live),
        unreadable=len(counted.unreadable),
        top_names=counted.top_names,
    )
