"""Unattended runs that were started in the app. They go on when their screen is left, and end with the app."""

import asyncio
from collections.abc import Callable

from dossier_core.claude.unattended import run_steps
from dossier_core.model.errors import DossierError
from dossier_core.service.chain_driver import Progress
from dossier_core.service.facade import DossierService


class Runner:
    def __init__(self, service: DossierService, ended: Callable[[str, bool], object]) -> None:
        """`ended` is told how a run's unattended stretch ended, and whether that was a failure."""
        self._service = DossierService(service.context._replace(actor="agent"))
        self._person = service
        self._ended = ended
        self.tasks: dict[str, asyncio.Task[None]] = {}  # by run id

    async def resume(self, folder: str, chain: str, run_id: str, *, afresh: bool) -> Progress:
        """Go on with the run or start one, and do its steps if any are due."""
        run = (await self._person.resume_run(folder, chain, run_id, afresh=afresh)).data
        if afresh and (left := self.tasks.pop(run_id, None)):
            left.cancel()
        if run.state != "review":
            self.start(folder, run.run_id)
        return run

    async def stop(self, folder: str, run_id: str) -> None:
        """Cancel the step in progress or, with none, stop the run."""
        if task := self.tasks.get(run_id):
            task.cancel()
        else:
            await self._person.stop_run(folder, run_id)

    def start(self, folder: str, run_id: str) -> None:
        if run_id not in self.tasks:
            self.tasks[run_id] = asyncio.create_task(self._run(folder, run_id))

    async def _run(self, folder: str, run_id: str) -> None:
        message, failed = "The step was cancelled. The run is kept; ctrl+r goes on with it.", False
        try:
            end = (await run_steps(self._service, folder, run_id, lambda _: None)).data
            messages = {"done": f"Chain {end.chain} is done.", "failed": f"Chain {end.chain} failed: {end.reason}"}
            message, failed = messages.get(end.state, ""), end.state == "failed"  # a gate announces itself
        except DossierError as error:
            message, failed = f"{error.message}\nThe run is kept; ctrl+r goes on with it.", True
        finally:
            if self.tasks.pop(run_id, None):  # else it was left for a new run, and nothing more is said of it
                self._ended(message, failed)

    async def close(self) -> None:
        for task in (tasks := list(self.tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
