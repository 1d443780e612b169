"""The use cases as one async service, for the app and the MCP servers.

File work runs off the event loop.
"""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, TypeVar

from dossier_core.model.errors import explained
from dossier_core.model.listing import Change
from dossier_core.search.index import index_of
from dossier_core.search.meaning.background import Embedder
from dossier_core.service import (
    activity,
    board,
    briefing,
    candidates,
    chain_editing,
    chain_reports,
    chain_running,
    chain_viewing,
    conflicts,
    context_files,
    delegating,
    drafts,
    exporting,
    history,
    linking,
    meeting,
    merging,
    own_edits,
    planning,
    preferences,
    promoting,
    reading,
    renaming_leads,
    saving,
    searching,
    sources,
    token_counts,
)
from dossier_core.service.context import Context
from dossier_core.store.watcher import Watcher

P = ParamSpec("P")
R = TypeVar("R")
# Enough that calls waiting for a lock or for the index never hold up the others.
_THREADS = ThreadPoolExecutor(64, "dossier")


def _offered(
    use_case: Callable[Concatenate[Context, P], R],
) -> Callable[Concatenate["DossierService", P], Coroutine[Any, Any, R]]:
    """The use case as an async method, which supplies the service's context."""

    async def method(service: "DossierService", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await service.run(use_case, *args, **kwargs)

    method.__doc__ = use_case.__doc__
    return method


class DossierService:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._watcher: Watcher | None = None
        self._embedder: Embedder | None = None

    async def run(
        self, use_case: Callable[Concatenate[Context, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        def call() -> R:
            with explained():
                return use_case(self.context, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(_THREADS, call)

    def subscribe(self, listener: Callable[[Sequence[Change]], object]) -> Callable[[], None]:
        """Call `listener` on this event loop after changes by anyone.

        Answers a function that ends the subscription.
        """
        loop = asyncio.get_running_loop()
        return self.context.store.catalog.subscribe(
            lambda changes: loop.call_soon_threadsafe(listener, changes)
        )

    def watch(self, report: Callable[[str], object] = lambda _: None) -> None:
        """Follow hand edits from now on. `report` hears of any trouble, on another thread."""
        if not self._watcher:
            store = self.context.store
            self._watcher = Watcher(store.home, store.catalog, report, index_of(store).recheck)
            self._watcher.start()
            self._embedder = Embedder(store)

    async def close(self) -> None:
        index_of(self.context.store).stopping = True
        if self._embedder:
            await asyncio.to_thread(self._embedder.stop)
            self._embedder = None
        if self._watcher:
            await asyncio.to_thread(self._watcher.stop)
            self._watcher = None
        await self.run(context_files.refresh_if_installed)
        await asyncio.to_thread(self.context.store.prune)
        await asyncio.to_thread(self.context.store.catalog.close)

    plans_of = _offered(board.plans_of)
    first_board = _offered(board.first)
    board = _offered(board.board)
    recall = _offered(reading.recall)
    activity = _offered(activity.activity)
    promote = _offered(promoting.promote)
    save = _offered(saving.save)
    update = _offered(saving.update)
    start_draft = _offered(drafts.start_draft)
    kept_draft = _offered(drafts.kept_draft)
    draft_changed = _offered(drafts.draft_changed)
    discard_draft = _offered(drafts.discard_draft)
    save_draft = _offered(drafts.save_draft)
    undo = _offered(saving.undo)
    edit_base = _offered(own_edits.edit_base)
    list_conflicts = _offered(conflicts.list_conflicts)
    compare = _offered(conflicts.compare)
    resolve = _offered(conflicts.resolve)
    set_theme = _offered(preferences.set_theme)
    search = _offered(searching.search)
    body_line = _offered(searching.body_line)
    list_sources = _offered(sources.list_sources)
    original_of = _offered(sources.original_of)
    read_around = _offered(sources.read_around)
    link = _offered(linking.link)
    link_candidates = _offered(candidates.link_candidates)
    merge = _offered(merging.merge)
    merge_candidates = _offered(candidates.merge_candidates)
    compare_merge = _offered(conflicts.compare_merge)
    resolve_merge = _offered(conflicts.resolve_merge)
    brief = _offered(briefing.brief)
    mark_met = _offered(meeting.mark_met)
    add_note = _offered(meeting.add_note)
    rename_lead = _offered(renaming_leads.rename_lead)
    undo_rename = _offered(renaming_leads.undo_rename)
    export = _offered(exporting.export)
    timeline = _offered(history.timeline)
    diff = _offered(history.diff)
    restore = _offered(history.restore)
    delegate = _offered(delegating.delegate)
    plan_status = _offered(planning.status)
    plan_prompt = _offered(planning.prompt)
    new_chain = _offered(chain_editing.new)
    unused_chain_name = _offered(chain_editing.unused_name)
    chain_files_signature = _offered(chain_viewing.files_signature)
    view_chain = _offered(chain_viewing.view)
    edit_chain_once_valid = _offered(chain_editing.edit_once_valid)
    simulate_chain = _offered(chain_editing.simulate)
    edit_chain = _offered(chain_editing.edit)
    put_chain_back = _offered(chain_editing.put_back)
    chain_overview = _offered(chain_reports.overview)
    run_report = _offered(chain_reports.report)
    node_texts = _offered(chain_reports.node_texts)
    gate = _offered(chain_reports.gate)
    start_run = _offered(chain_running.start)
    resume_run = _offered(chain_running.resume)
    stop_run = _offered(chain_running.stop)
    retry_run = _offered(chain_running.retry)
    review = _offered(chain_running.review)
    load_vocabulary = _offered(token_counts.load_vocabulary)
