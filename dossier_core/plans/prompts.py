"""The prompts, and the guards that say when one would waste a session."""

import shlex

from dossier_core.model.errors import invalid
from dossier_core.plans.state import Plan
from dossier_core.plans.workspace import FILES, Feature, filled
from dossier_core.resources import asset

KINDS = ("generate", "spec", "design", "tasks", "start", "continue", "drift")
EXECUTION = ("start", "continue")


def next_kind(plan: Plan) -> str:
    return "generate" if plan.outcome == "not initialized" else "continue" if plan.done else "start"


def require_usable(feature: Feature, plan: Plan) -> None:
    path = feature.path / "STATE.md"
    if plan.outcome == "invalid":
        raise invalid("\n".join(f"{path}, {error}." for error in plan.errors))
    if plan.outcome == "not initialized":
        leftovers = 'Remove "Not yet generated." and replace "Not started" under Current Step.'
        fix = (
            leftovers
            if plan.steps
            else "`dossier plan generate` prints the prompt that writes one."
        )
        raise invalid(f"{path} is not initialized: it has no finished plan. {fix}")


def guard(feature: Feature, plan: Plan, kind: str) -> None:
    if not feature.is_written("FEATURE.md"):
        raise invalid(
            f"{feature.path / 'FEATURE.md'} is not filled in. Write what the feature is for under Intent."
        )
    if kind in ("design", "tasks") and not feature.is_written("SPEC.md"):
        raise invalid(
            f"{feature.path / 'SPEC.md'} is not written. `dossier plan spec` prints the prompt for it."
        )
    if kind in EXECUTION:
        require_usable(feature, plan)


def render(feature: Feature, plan: Plan, kind: str) -> str:
    workspace = feature.workspace
    sources, gaps = workspace.context()
    written = {file: feature.is_written(file) for file in FILES}
    status = {
        file: "written" if done else "empty" if (feature.path / file).exists() else "missing"
        for file, done in written.items()
    }
    status["STATE.md"] = f"{plan.outcome}, {plan.done} of {len(plan.steps)} steps done"
    revising = plan.steps or written["SPEC.md"]
    where = "" if workspace.repository else f" --dossier {shlex.quote(workspace.path.parent.name)}"
    values = {
        "feature_name": feature.name,
        "language_instruction": f"Write prose in {workspace.language}. "
        "Keep code, commands, the headings of STATE.md and its markers as they are.",
        "context_sources": "\n".join(f"- {name}" for name in sources) or "- (nothing found)",
        "context_gaps": f"It has no {' or '.join(gaps)}: take its conventions from the code, and say what you assumed."
        if gaps
        else "",
        "read_files": "\n".join(
            f"- {feature.path / file}" for file in FILES if written[file] or file == "STATE.md"
        ),
        "artifact_status": "\n".join(f"- {file}: {text}" for file, text in status.items()),
        "planning_mode": "Revise what is there; keep finished steps and their evidence."
        if revising
        else "Plan from the beginning.",
        "workflow_instructions": filled(asset("plans/workflow.md"), {"where": where}).strip(),
    }
    return filled(workspace.template(f"default_{kind}_prompt.md"), values).replace(
        "\n\n\n\n", "\n\n"
    )
