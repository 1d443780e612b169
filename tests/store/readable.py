"""All that a user can read in a store, to compare one store with another."""

from dossier_core.chains.storage import Chains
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
    listed = list_dossiers(ctx, "all")
    found = {
        "list": [row._replace(path="") for row in listed.data],
        "warnings": listed.warnings,
        "changed": sorted(board(ctx).changed),
        "briefs": [
            brief(ctx, lead).data.markdown
            for lead in sorted({row.lead for row in listed.data} - {""})
        ],
    }
    for row in listed.data:
        folder = ctx.store.locate(row.slug)
        recalled = reading.recall(ctx, row.slug).data
        events = history.timeline(ctx, row.slug, 1000).data
        found[row.slug] = {
            "state": (recalled.distilled_state, recalled.frontmatter, folder.read().merged_into),
            "sources": [
                (source.id, source.title, source.path.read_bytes()) for source in recalled.artifacts
            ],
            "timeline": events,
            "versions": {
                e.revision: history.diff(ctx, row.slug, "", e.revision).data
                for e in events
                if e.revision
            },
            "conflicts": [
                conflicts.compare(ctx, row.slug, name).data.detail for name in recalled.conflicts
            ],
            "runs": [(run.id, run.state, run.outputs) for run in Chains(folder).runs()[0]],
            "plan": recalled.plan and recalled.plan.progress,
        }
    ctx.store.catalog.close()
    return found
