"""Does a run's steps through headless Claude Code, until a gate, the end or a failure."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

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


class _Assignment(NamedTuple):
    prompt: str
    workspace: Path  # where the client works
    handouts: Path  # copies of the artifacts that the prompt names
    tools: str


async def run_steps(
    service: DossierService, ref: Ref, run_id: str, on_step: Callable[[Progress], object]
) -> Result[Progress]:
    """If the client fails, the run stays at its step and can be resumed."""
    result = await service.run(chain_running.next_step, ref, run_id)
    try:
        while result.data.state == "step":
            on_step(result.data)
            result = await _do_step(service, ref, result.data)
    except asyncio.CancelledError:
        await _note_interruption(service, ref, result.data, "The step was cancelled.")
        raise
    except DossierError as error:
        await _note_interruption(service, ref, result.data, error.message)
        command = f"dossier chain next {ref} {result.data.run_id} --auto"
        error.data = result.data
        error.next_actions = (f"The run is kept. `{command}` goes on with it.",)
        raise
    return result


async def _note_interruption(
    service: DossierService, ref: Ref, step: Progress, reason: str
) -> None:
    node = step.node or ""
    with suppress(DossierError):  # what went wrong first matters more
        await service.run(chain_running.note_interruption, ref, step.run_id, node, reason)


async def _do_step(service: DossierService, ref: Ref, step: Progress) -> Result[Progress]:
    with TemporaryDirectory(prefix="dossier-step-") as handouts:
        assignment = await service.run(_assignment, ref, step, Path(handouts).resolve())
        return await _try_until_accepted(service, ref, step, assignment)


async def _try_until_accepted(
    service: DossierService, ref: Ref, step: Progress, assignment: _Assignment
) -> Result[Progress]:
    node = step.node or ""
    refusal = ""
    for _ in range(_TRIES):
        prompt = assignment.prompt
        if refusal:
            prompt += f"\n# Your last answer was refused\n{refusal}\n"
        answer = await _ask_and_note_cost(service, ref, step, assignment._replace(prompt=prompt))
        try:
            return await service.run(chain_running.submit, ref, step.run_id, node, answer)
        except DossierError as error:
            was_sent_back = isinstance(error.data, Progress)  # the run counts these repairs
            was_overtaken = error.code == "concurrent_edit"  # stopped, or done by another agent
            if was_sent_back or was_overtaken:
                return await service.run(chain_running.next_step, ref, step.run_id)
            if error.code != "invalid_input":
                raise
            refusal = error.message
    raise DossierError("invalid_input", f"{node} was refused {_TRIES} times: {refusal}")


async def _ask_and_note_cost(
    service: DossierService, ref: Ref, step: Progress, assignment: _Assignment
) -> str:
    config = service.context.store.config
    node = step.node or ""
    try:
        answer = await headless.ask(
            config,
            assignment.prompt,
            assignment.workspace,
            also_reads=assignment.handouts,
            tools=assignment.tools,
        )
    except headless.ClientFailed as failure:
        if failure.cost_usd:
            await service.run(chain_running.note_cost, ref, step.run_id, node, failure.cost_usd)
        raise
    await service.run(chain_running.note_cost, ref, step.run_id, node, answer.cost_usd)
    return answer.text


def _assignment(ctx: Context, ref: Ref, step: Progress, handouts: Path) -> _Assignment:
    """The store stays closed to a step, so it gets copies of what its prompt points at."""
    folder = ctx.store.locate(ref)
    run = Chains(folder).run(step.run_id)
    artifact_ids = [output.artifact_id for output in run.outputs.values()]
    artifact_ids += [node.artifact for node in run.graph.nodes if node.artifact]
    prompt = step.prompt or ""
    for artifact_id in artifact_ids:
        stored = folder.archive.find(artifact_id)
        if stored and str(stored.artifact.path) in prompt:
            copy = shutil.copy(stored.artifact.path, handouts)
            prompt = prompt.replace(str(stored.artifact.path), str(copy))

    workspace = Path(run.graph.initialiser.workspace or handouts).expanduser()
    if not workspace.is_dir():
        workspace = handouts
    tools = headless.READ_ONLY_TOOLS
    if run.graph.node(step.node or "").web:
        tools += f",{headless.WEB_TOOLS}"
    return _Assignment(prompt=prompt, workspace=workspace, handouts=handouts, tools=tools)
