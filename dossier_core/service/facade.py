"""The use cases as one async service, for the app and the MCP servers.

File work runs off the event loop.
"""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from dossier_core.model.errors import explained
from dossier_core.model.listing import Change
from dossier_core.search.meaning.background import Embedder
from dossier_core.service import modules
from dossier_core.service.context import Context
from dossier_core.store.watcher import Watcher

P = ParamSpec("P")
R = TypeVar("R")
# Enough that calls waiting for a lock or for the index never hold up the others.
_THREADS = ThreadPoolExecutor(64, "dossier")


def _as_method(
    use_case: Callable[Concatenate[Context, P], R],
) -> Callable[Concatenate["DossierService", P], Coroutine[Any, Any, R]]:
    """The use case as an async method, which supplies the service's context."""

    async def method(service: "DossierService", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await service.run(use_case, *args, **kwargs)

    method.__doc__ = use_case.__doc__
    return method


class Offered(Generic[P, R]):
    """A method of the service, whose use case is imported when it is first asked for."""

    def __init__(self, find: Callable[[], Callable[Concatenate[Context, P], R]]) -> None:
        self._find = find

    def __get__(
        self, service: "DossierService | None", owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]:
        method = _as_method(self._find())
        bound: Callable[P, Coroutine[Any, Any, R]] = method.__get__(service, owner)
        return bound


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
        from dossier_core.search.index import index_of  # not before the app's first screen

        if not self._watcher:
            store = self.context.store
            self._watcher = Watcher(store.home, store.catalog, report, index_of(store).recheck)
            self._watcher.start()
            self._embedder = Embedder(store)

    async def close(self) -> None:
        from dossier_core.search.index import index_of

        index_of(self.context.store).stopping = True
        if self._embedder:
            await asyncio.to_thread(self._embedder.stop)
            self._embedder = None
        if self._watcher:
            await asyncio.to_thread(self._watcher.stop)
            self._watcher = None
        await self.run(modules.context_files.refresh_if_installed)
        await asyncio.to_thread(self.context.store.prune)
        await asyncio.to_thread(self.context.store.catalog.close)

    plans_of = Offered(lambda: modules.board.plans_of)
    first_board = Offered(lambda: modules.board.first)
    board = Offered(lambda: modules.board.board)
    recall = Offered(lambda: modules.reading.recall)
    activity = Offered(lambda: modules.activity.activity)
    promote = Offered(lambda: modules.promoting.promote)
    save = Offered(lambda: modules.saving.save)
    update = Offered(lambda: modules.saving.update)
    start_draft = Offered(lambda: modules.drafts.start_draft)
    kept_draft = Offered(lambda: modules.drafts.kept_draft)
    draft_changed = Offered(lambda: modules.drafts.draft_changed)
    discard_draft = Offered(lambda: modules.drafts.discard_draft)
    save_draft = Offered(lambda: modules.drafts.save_draft)
    undo = Offered(lambda: modules.saving.undo)
    edit_base = Offered(lambda: modules.own_edits.edit_base)
    list_conflicts = Offered(lambda: modules.conflicts.list_conflicts)
    compare = Offered(lambda: modules.conflicts.compare)
    resolve = Offered(lambda: modules.conflicts.resolve)
    set_theme = Offered(lambda: modules.preferences.set_theme)
    search = Offered(lambda: modules.searching.search)
    body_line = Offered(lambda: modules.searching.body_line)
    list_sources = Offered(lambda: modules.sources.list_sources)
    original_of = Offered(lambda: modules.sources.original_of)
    read_around = Offered(lambda: modules.sources.read_around)
    link = Offered(lambda: modules.linking.link)
    link_candidates = Offered(lambda: modules.candidates.link_candidates)
    merge = Offered(lambda: modules.merging.merge)
    merge_candidates = Offered(lambda: modules.candidates.merge_candidates)
    compare_merge = Offered(lambda: modules.conflicts.compare_merge)
    resolve_merge = Offered(lambda: modules.conflicts.resolve_merge)
    brief = Offered(lambda: modules.briefing.brief)
    mark_met = Offered(lambda: modules.meeting.mark_met)
    add_note = Offered(lambda: modules.meeting.add_note)
    rename_lead = Offered(lambda: modules.renaming_leads.rename_lead)
    undo_rename = Offered(lambda: modules.renaming_leads.undo_rename)
    export = Offered(lambda: modules.exporting.export)
    timeline = Offered(lambda: modules.history.timeline)
    diff = Offered(lambda: modules.history.diff)
    restore = Offered(lambda: modules.history.restore)
    delegate = Offered(lambda: modules.delegating.delegate)
    plan_status = Offered(lambda: modules.planning.status)
    plan_prompt = Offered(lambda: modules.planning.prompt)
    new_chain = Offered(lambda: modules.chain_editing.new)
    unused_chain_name = Offered(lambda: modules.chain_editing.unused_name)
    chain_files_signature = Offered(lambda: modules.chain_viewing.files_signature)
    view_chain = Offered(lambda: modules.chain_viewing.view)
    edit_chain_once_valid = Offered(lambda: modules.chain_editing.edit_once_valid)
    simulate_chain = Offered(lambda: modules.chain_editing.simulate)
    edit_chain = Offered(lambda: modules.chain_editing.edit)
    put_chain_back = Offered(lambda: modules.chain_editing.put_back)
    chain_overview = Offered(lambda: modules.chain_reports.overview)
    run_report = Offered(lambda: modules.chain_reports.report)
    node_texts = Offered(lambda: modules.chain_reports.node_texts)
    gate = Offered(lambda: modules.chain_reports.gate)
    start_run = Offered(lambda: modules.chain_running.start)
    resume_run = Offered(lambda: modules.chain_running.resume)
    stop_run = Offered(lambda: modules.chain_running.stop)
    retry_run = Offered(lambda: modules.chain_running.retry)
    review = Offered(lambda: modules.chain_running.review)
    load_vocabulary = Offered(lambda: modules.token_counts.load_vocabulary)
