"""Resuming a session on a topic, with that topic's open asks."""

from dossier_core.model.ask import CLOSED
from dossier_core.model.asks import asks_in
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import sessions
from dossier_core.service.context import Context


def resume(ctx: Context, ref: Ref = "", *, paged: bool = True) -> Result[sessions.Resumed]:
    result = sessions.resume(ctx, ref, paged=paged)
    state = result.data.state
    if not state:
        return result
    slug = state.frontmatter.slug
    body = ctx.store.locate(slug).read().body  # the state may be only its first page
    if all(ask.state in CLOSED for ask in asks_in(body, home=slug)):
        return result
    # Names are resolved with the catalog, which a hook has time for only if there is an ask.
    from dossier_core.service.people.asks import list_asks

    listed = list_asks(ctx, topic=slug)
    resumed = result.data._replace(asks=[row.reported() for row in listed.data])
    return result._replace(data=resumed).warn(*listed.warnings)
