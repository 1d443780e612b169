"""The teams that read a topic. Every list asks, so this is quick where there are none."""

from dossier_core.service.context import Context
from dossier_core.store import layout


def teams_by_topic(ctx: Context) -> dict[str, tuple[str, ...]]:
    """The names of the teams, by the id of each topic that is shared."""
    home = ctx.store.home
    if not (home / layout.SHARES).is_dir():
        return {}
    from dossier_core.store import shares
    from dossier_core.sync import remotes

    names_here = {remote.id: remote.name for remote in remotes.all(home)}
    found: dict[str, tuple[str, ...]] = {}
    for share in shares.read(home).values():
        if share.is_on:
            # Another of the user's machines may be the one that is connected to the team.
            name = names_here.get(share.team_id, share.team)
            found[share.topic_id] = (*found.get(share.topic_id, ()), name)
    return found


def teams_of(ctx: Context, topic_id: str) -> tuple[str, ...]:
    return teams_by_topic(ctx).get(topic_id, ())
