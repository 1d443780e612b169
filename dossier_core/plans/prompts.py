"""The prompts, and the guards that say when one would waste a session."""

import shlex
from collections.abc import Sequence

from dossier_core.model.errors import invalid
from dossier_core.plans import tasks
from dossier_core.plans.state import Plan
from dossier_core.plans.task_list import TaskList
from dossier_core.plans.workspace import FILES, Feature, Workspace, filled
from dossier_core.resources import asset

KINDS = ("generate", "spec", "design", "tasks", "start", "continue", "drift")
EXECUTION = ("start", "continue")


def next_kind(plan: Plan) -> str:
    if plan.outcome == "not initialized":
        return "generate"
    if plan.done:
        return "continue"
    return "start"


def require_usable(feature: Feature | TaskList, plan: Plan) -> None:
    path = feature.state_path
    if plan.outcome == "invalid":
        raise invalid("\n".join(f"{path}, {error}." for error in plan.errors))
    if plan.outcome == "not initialized":
        if isinstance(feature, TaskList):
            raise invalid(f"{path} has no tasks. Each is a line such as `- [ ] T001 Add a model`.")
        if plan.steps:
            fix = 'Remove "Not yet generated." and replace "Not started" under Current Step.'
        else:
            fix = "`dossier plan generate` prints the prompt that writes one."
        raise invalid(f"{path} is not initialized: it has no finished plan. {fix}")


def require_ready(feature: Feature | TaskList, plan: Plan, kind: str) -> None:
    """The files that this kind of prompt builds on must have been written."""
    if isinstance(feature, TaskList):
        require_usable(feature, plan)
        return
    if not feature.is_written("FEATURE.md"):
        path = feature.path / "FEATURE.md"
        raise invalid(f"{path} is not filled in. Write what the feature is for under Intent.")
    if kind in ("design", "tasks") and not feature.is_written("SPEC.md"):
        path = feature.path / "SPEC.md"
        raise invalid(f"{path} is not written. `dossier plan spec` prints the prompt for it.")
    if kind in EXECUTION:
        require_usable(feature, plan)


guard = require_ready  # the name that it was released under


def render(feature: Feature, plan: Plan, kind: str) -> str:
    workspace = feature.workspace
    sources, gaps = workspace.context()
    written = [file for file in FILES if feature.is_written(file)]
    to_read = [file for file in FILES if file in written or file == "STATE.md"]
    values = {
        "feature_name": feature.name,
        "language_instruction": (
            f"Write prose in {workspace.language}. "
            "Keep code, commands, the headings of STATE.md and its markers as they are."
        ),
        "context_sources": "\n".join(f"- {name}" for name in sources) or "- (nothing found)",
        "context_gaps": _advice_on_gaps(gaps),
        "read_files": "\n".join(f"- {feature.path / file}" for file in to_read),
        "artifact_status": _file_statuses(feature, plan, written),
        "planning_mode": _planning_mode(plan, written),
        "workflow_instructions": _workflow_instructions(workspace),
    }
    prompt = filled(workspace.template(f"default_{kind}_prompt.md"), values)
    return prompt.replace("\n\n\n\n", "\n\n")  # the hole that an empty value leaves


def render_for_tasks(task_list: TaskList, plan: Plan, kind: str, slug: str = "") -> str:
    """`slug` is that of the dossier which the list was reached through."""
    if kind not in (*EXECUTION, "drift"):
        raise invalid(
            f"{task_list.name} is planned with spec-kit, whose own commands write its spec and "
            "tasks. The prompts here are run, start, continue and drift."
        )
    where = ""
    if slug:
        where = f" --dossier {shlex.quote(slug)}"
    values = {
        "feature_name": task_list.name,
        "read_files": "\n".join(f"- {path}" for path in task_list.documents()),
        "progress": _progress_of_tasks(plan),
        "where": where,
    }
    template = "tasks_drift_prompt.md" if kind == "drift" else "tasks_work_prompt.md"
    return filled(asset(f"plans/{template}"), values)


def _progress_of_tasks(plan: Plan) -> str:
    lines = [f"{plan.done} of {len(plan.steps)} tasks are done."]
    if plan.current:
        lines.append(f"Due now ({plan.current.phase or 'no phase'}):")
    lines += [f"- {step.title}" for step in tasks.ready(plan)]
    return "\n".join(lines)


def _advice_on_gaps(gaps: Sequence[str]) -> str:
    if not gaps:
        return ""
    missing = " or ".join(gaps)
    return f"It has no {missing}: take its conventions from the code, and say what you assumed."


def _file_statuses(feature: Feature, plan: Plan, written: Sequence[str]) -> str:
    rows = []
    for file in FILES:
        if file == "STATE.md":
            status = f"{plan.outcome}, {plan.done} of {len(plan.steps)} steps done"
        elif file in written:
            status = "written"
        elif (feature.path / file).exists():
            status = "empty"
        else:
            status = "missing"
        rows.append(f"- {file}: {status}")
    return "\n".join(rows)


def _planning_mode(plan: Plan, written: Sequence[str]) -> str:
    if plan.steps or "SPEC.md" in written:
        return "Revise what is there; keep finished steps and their evidence."
    return "Plan from the beginning."


def _workflow_instructions(workspace: Workspace) -> str:
    """The commands find a repository's plan by themselves, but must be told of a dossier's."""
    option = ""
    if not workspace.repository:
        slug = workspace.path.parent.name
        option = f" --dossier {shlex.quote(slug)}"
    return filled(asset("plans/workflow.md"), {"where": option}).strip()
