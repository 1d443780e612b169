"""The teams that read a topic. Every list asks, so this imports little where there are none."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.references import Slug
from dossier_core.service.context import Context
from dossier_core.store import layout

if TYPE_CHECKING:
    from dossier_core.store.shares import Share


class Stopped(NamedTuple):
    id: str
    slug: Slug
    teams: Sequence[str]

    def describe(self) -> str:
        return (
            f"{self.slug} is no longer shared with {' and '.join(self.teams)}. "
            "You keep your copy, and the others keep theirs."
        )


def _shares(ctx: Context) -> "list[Share]":
    """Those that are on, each with its team's name on this machine if it is connected here."""
    home = ctx.store.home
    if not (home / layout.SHARES).is_dir():
        return []
    from dossier_core.store import shares
    from dossier_core.sync import remotes

    names = {}
    with suppress(DossierError):  # a sync names what is wrong with the list
        names = {remote.id: remote.name for remote in remotes.all(home)}
    return [
        share._replace(team=names.get(share.team_id, share.team))
        for share in shares.read(home).values()
        if share.is_on
    ]


def is_any_connected(ctx: Context) -> bool:
    if not (ctx.store.home / layout.CLONES).is_dir():
        return False
    from dossier_core.sync import remotes

    with suppress(DossierError):
        return any(remote.is_team for remote in remotes.all(ctx.store.home))
    return False


def teams_by_topic(ctx: Context) -> dict[str, tuple[str, ...]]:
    """The names of the teams, by the id of each topic that is shared."""
    found: dict[str, tuple[str, ...]] = {}
    for share in _shares(ctx):
        found[share.topic_id] = (*found.get(share.topic_id, ()), share.team)
    return found


def teams_of(ctx: Context, topic_id: str) -> tuple[str, ...]:
    return tuple(share.team for share in _shares(ctx) if share.topic_id == topic_id)


def read_by(teams: Sequence[str]) -> Notice:
    """For an agent that is about to write to the topic."""
    return Notice(
        "shared",
        f"This topic is shared with the team {' and '.join(teams)}. They read all that is saved "
        "to it and the sources that it cites, so write nothing in it that is for the user alone.",
    )


def note(ctx: Context, share: "Share") -> None:
    from dossier_core.store import personal, shares

    shares.add(ctx.store.home, share, ctx.store.now())
    personal.written(ctx.store)


def end(ctx: Context, topic_id: str, team_id: str = "") -> list[str]:
    """Stop sharing with one team or, given none, with all. Answers their names."""
    ended = []
    for share in _shares(ctx):
        if share.topic_id == topic_id and team_id in ("", share.team_id):
            note(ctx, share.stopped())
            ended.append(share.team)
    return ended
