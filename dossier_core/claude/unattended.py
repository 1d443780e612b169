"""Does a run's steps through headless Claude Code, until a gate, the end or a failure."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dossier_core.chains.storage import Chains
from dossier_core.claude import headless
from dossier_core.model.errors import DossierError
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import chain_running
from dossier_core.service.chain_driver import Progress
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService

_TRIES = 3  # for an answer in the form that the step asks for


def _folders(ctx: Context, ref: Ref, run_id: str) -> tuple[Path, Path]:
    """Where the client works, and the dossier whose artifacts it may read."""
    folder = ctx.store.locate(ref)
    workspace = Path(
        Chains(folder).run(run_id).graph.initialiser.workspace or folder.path
    ).expanduser()
    return workspace if workspace.is_dir() else folder.path, folder.path


async def run_steps(
    service: DossierService, ref: Ref, run_id: str, on_step: Callable[[Progress], object]
) -> Result[Progress]:
    """If the client fails, the run stays at its step and can be resumed."""
    result = await service.run(chain_running.next_step, ref, run_id)

    async def note(reason: str) -> None:
        with suppress(DossierError):  # what went wrong first matters more
            await service.run(
                chain_running.note_interruption,
                ref,
                result.data.run_id,
                result.data.node or "",
                reason,
            )

    try:
        while result.data.state == "step":
            on_step(result.data)
            result = await _do_step(service, ref, result.data)
    except asyncio.CancelledError:
        await note("The step was cancelled.")
        raise
    except DossierError as error:
        await note(error.message)
        error.data = result.data
        error.next_actions = (
            f"The run is kept. `dossier chain next {ref} {result.data.run_id} --auto` goes on with it.",
        )
        raise
    return result


async def _do_step(service: DossierService, ref: Ref, step: Progress) -> Result[Progress]:
    folder, dossier = await service.run(_folders, ref, step.run_id)
    node, refusal = step.node or "", ""
    for _ in range(_TRIES):
        prompt = (
            f"{step.prompt}\n# Your last answer was refused\n{refusal}\n"
            if refusal
            else step.prompt or ""
        )
        try:
            answer = await headless.ask(
                service.context.store.config, prompt, folder, also_reads=dossier
            )
        except DossierError as error:
            if isinstance(spent := error.details.get("cost_usd"), float):
                await service.run(chain_running.note_cost, ref, step.run_id, node, spent)
            raise
        await service.run(chain_running.note_cost, ref, step.run_id, node, answer.cost_usd)
        try:
            return await service.run(chain_running.submit, ref, step.run_id, node, answer.text)
        except DossierError as error:
            if error.code == "concurrent_edit":  # stopped, or done by another agent
                return await service.run(chain_running.next_step, ref, step.run_id)
            if error.code != "invalid_input":
                raise
            refusal = error.message
    raise DossierError("invalid_input", f"{node} was refused {_TRIES} times: {refusal}")
