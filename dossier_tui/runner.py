"""Unattended runs started in the app. They go on when their screen is left, until one quits."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result
from dossier_core.service.facade import DossierService
from dossier_tui.keys import hint_key

if TYPE_CHECKING:
    from dossier_core.service.chain_driver import Progress

log = logging.getLogger(__name__)


def _outcome(end: Progress) -> str:
    if end.state == "done":
        return f"Chain {end.chain} is done."
    if end.state == "failed":
        return f"Chain {end.chain} failed: {end.reason}"
    return ""  # a gate announces itself


class Runner:
    def __init__(self, service: DossierService, ended: Callable[[str, bool], object]) -> None:
        """`ended` is told how a run's unattended stretch ended, and whether that was a failure."""
        self._service = DossierService(service.context._replace(actor="agent"))
        self._person = service
        self._ended = ended
        self.tasks: dict[str, asyncio.Task[Result[Progress]]] = {}  # by run id

    async def resume(self, folder: str, chain: str, run_id: str, *, afresh: bool) -> Progress:
        """Go on with the run or start one, and do its steps if any are due."""
        run = (await self._person.resume_run(folder, chain, run_id, afresh=afresh)).data
        if afresh and run_id in self.tasks:
            self.tasks.pop(run_id).cancel()
        if run.state != "review":
            self.start(folder, run.run_id)
        return run

    async def stop(self, folder: str, run_id: str) -> None:
        """Cancel the step in progress or, with none, stop the run."""
        if run_id in self.tasks:
            self.tasks[run_id].cancel()
        else:
            await self._person.stop_run(folder, run_id)

    def start(self, folder: str, run_id: str) -> None:
        from dossier_core.claude.unattended import run_steps  # the app starts without it

        if run_id not in self.tasks:
            steps = run_steps(self._service, folder, run_id, lambda _: None)
            task = asyncio.create_task(steps)
            self.tasks[run_id] = task
            # A task that is cancelled before its first step never reaches a `finally` of its own.
            task.add_done_callback(partial(self._finished, run_id))

    def _finished(self, run_id: str, task: asyncio.Task[Result[Progress]]) -> None:
        if self.tasks.get(run_id) is not task:  # it was left for a new run
            return
        del self.tasks[run_id]
        if task.cancelled():
            self._ended(f"The step was cancelled. {_run_is_kept()}", False)
            return
        try:
            end = task.result().data
        except DossierError as error:
            self._ended(f"{error.message}\n{_run_is_kept()}", True)
        except Exception as error:
            log.exception("a run failed unexpectedly")
            self._ended(f"The step failed unexpectedly: {error!r}\n{_run_is_kept()}", True)
        else:
            self._ended(_outcome(end), end.state == "failed")

    async def close(self) -> None:
        tasks = list(self.tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _run_is_kept() -> str:
    return f"The run is kept; {hint_key('run', 'ctrl+r')} goes on with it."
