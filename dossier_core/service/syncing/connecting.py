"""Connecting a store to a remote, and disconnecting it."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import new_id
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.model.text import count, one_line
from dossier_core.service import opening
from dossier_core.service.context import Context
from dossier_core.service.syncing import rounds
from dossier_core.service.syncing.status import RemoteStatus, status_of
from dossier_core.store import layout
from dossier_core.store.names import composed
from dossier_core.sync import ledger, marker, paths, remotes, urls
from dossier_core.sync.clone import BRANCH, Clone
from dossier_core.sync.remotes import PERSONAL, Remote

_TEAM_NAME = re.compile(r"\w[\w .&+-]{0,49}")


def connect(ctx: Context, url: str, team: str = "") -> Result[RemoteStatus]:
    """Connect, and do the first round. Creates the store, but only once the remote has answered."""
    with explained():
        wanted = Remote(name=_name_for(team), url=urls.checked(url), is_team=bool(team))
        remote = _connected_already(ctx, wanted)
        warnings: list[str] = []
        if remote is None:
            remote, warnings = _add(ctx, wanted)
        with rounds.one_at_a_time(ctx):
            first = rounds.sync_with(ctx, [remote])
    return Result(first.data[0], [*warnings, *first.warnings])


def _name_for(team: str) -> str:
    if not team:
        return PERSONAL
    name = composed(one_line(team))
    if name.casefold() == PERSONAL:
        raise invalid(f'"{PERSONAL}" stands for your own machines. Give the team another name.')
    if not _TEAM_NAME.fullmatch(name):
        raise invalid(
            f'"{name}" cannot be a team\'s name. Use up to 50 letters, digits, spaces and hyphens.'
        )
    return name


def _connected_already(ctx: Context, wanted: Remote) -> Remote | None:
    """Raises if its name or its repository is in use for something else."""
    for remote in remotes.all(ctx.store.home):
        same_name = remote.name.casefold() == wanted.name.casefold()
        same_place = remote.url == wanted.url
        if same_name and same_place:
            return remote
        if same_name or same_place or (wanted.id and remote.id == wanted.id):
            raise invalid(
                f"{urls.shown(remote.url)} is already connected as {remote.name}. "
                f'To change that, first run `dossier sync disconnect "{remote.name}"`.'
            )
    return None


def _add(ctx: Context, wanted: Remote) -> tuple[Remote, list[str]]:
    store = ctx.store
    store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=store.cache) as scratch:
        trial = Path(scratch, "clone")
        with Clone(trial, wanted.url) as clone:
            remote, notices = _introduce(ctx, clone, wanted)
        opened = opening.open_store(store, ctx.actor)
        with rounds.one_at_a_time(ctx):
            if not _connected_already(ctx, remote):
                _discard_local(ctx, remote)
                store.place(layout.CLONES)
                shutil.move(trial, remote.clone_path(store.home))
                remotes.write(store.home, [*remotes.all(store.home), remote])
    return remote, [*opened.warnings, *notices]


def _introduce(ctx: Context, clone: Clone, wanted: Remote) -> tuple[Remote, list[Notice]]:
    """Learn which remote it is. An empty one is marked as ours, which also tries the login."""
    tip = clone.fetch()
    found = marker.read(clone, tip) if tip else None
    if found:
        marker.require_kind(found, wanted)
        return wanted._replace(id=found.id), []
    notices = _if_not_empty(clone, wanted)
    remote = wanted._replace(id=new_id("rem"))
    commit = clone.commit(tip, {paths.MARKER: marker.content_for(remote)}, author=ctx.author)
    if clone.push(commit):
        return remote, notices
    if clone.fetch() == tip:
        raise DossierError("store_busy", f"{urls.shown(wanted.url)} is busy. Try again.")
    return _introduce(ctx, clone, wanted)


def _if_not_empty(clone: Clone, wanted: Remote) -> list[Notice]:
    """A project's repository, given by mistake, has readers who must not get a whole store."""
    others = [branch for branch in clone.branches() if branch != BRANCH]
    if not others:
        return []
    url = urls.shown(wanted.url)
    if not wanted.is_team:
        raise invalid(
            f'{url} is not empty: it has the branch "{one_line(others[0])}". All your topics and '
            "private notes would go there, so create an empty private repository, with no README."
        )
    message = (
        f'{url} is not empty. Dossier keeps to its own branch, "{BRANCH}", '
        "and whoever can read the repository can read what is shared."
    )
    return [Notice("sync_not_empty", message)]


def disconnect(ctx: Context, name: str = "") -> Result[RemoteStatus]:
    """Every topic stays, here and there. Without a name: one's own remote, or the only one."""
    home = ctx.store.home
    with explained():
        remote = _chosen(home, name)
        with rounds.one_at_a_time(ctx):
            last = status_of(ctx, remote)
            remotes.write(home, [kept for kept in remotes.all(home) if kept.name != remote.name])
            _discard_local(ctx, remote)
    if not last.waiting:
        return Result(last)
    message = (
        f"{count(last.waiting, 'change')} had not been sent, and will go if you connect again."
    )
    return Result(last, [Notice("not_synced", message)])


def _chosen(home: Path, name: str) -> Remote:
    connected = remotes.all(home)
    if not connected:
        raise DossierError("not_found", "This store is not connected to anything.")
    if not name and len(connected) == 1:
        return connected[0]
    found = remotes.named(home, composed(one_line(name)) or PERSONAL)
    if found:
        return found
    listed = ", ".join(remote.name for remote in connected)
    if not name:
        raise DossierError("ambiguous_target", f"Say which to disconnect: {listed}.")
    raise DossierError("not_found", f'There is no remote "{name}". Connected: {listed}.')


def _discard_local(ctx: Context, remote: Remote) -> None:
    ledger.forget(ctx.store.home, remote.name)
    clone = remote.clone_path(ctx.store.home)
    if clone.exists():
        shutil.rmtree(clone)
