"""All that a user can read in a store, to compare one store with another."""

from dossier_core.chains.storage import Chains
from dossier_core.model.date_format import NOT_CHOSEN, use_format
from dossier_core.service import conflicts, history, reading
from dossier_core.service.board import board
from dossier_core.service.briefing import brief
from dossier_core.service.context import Context
from dossier_core.service.listing import list_dossiers
from dossier_core.store.root import Store
from tests.support import NOW


def everything(home):
    """Read without opening the store, as a hook does, so that nothing is migrated."""
    ctx = Context(Store(home, lambda: NOW), "app")
    use_format(NOT_CHOSEN, today=ctx.store.today)
    listed = list_dossiers(ctx, "all")
    leads = sorted({row.lead for row in listed.data if row.lead})
    found = {
        "list": [row._replace(path="") for row in listed.data],
        "warnings": listed.warnings,
        "changed": sorted(board(ctx).changed),
        "briefs": [brief(ctx, lead).data.markdown for lead in leads],
    }
    for row in listed.data:
        found[row.slug] = _topic(ctx, row.slug)
    ctx.store.catalog.close()
    return found


def _topic(ctx, slug):
    folder = ctx.store.locate(slug)
    recalled = reading.recall(ctx, slug).data
    events = history.timeline(ctx, slug, 1000).data
    revisions = [event.revision for event in events if event.revision]
    runs, _problems = Chains(folder).runs()
    return {
        "state": (recalled.distilled_state, recalled.frontmatter, folder.read().merged_into),
        "sources": [
            (source.id, source.title, source.path.read_bytes()) for source in recalled.artifacts
        ],
        "timeline": events,
        "versions": {name: history.diff(ctx, slug, "", name).data for name in revisions},
        "conflicts": [
            conflicts.compare(ctx, slug, name).data.detail for name in recalled.conflicts
        ],
        "runs": [(run.id, run.state, run.outputs) for run in runs],
        "plan": recalled.plan and recalled.plan.progress,
    }
