"""Step plans."""

from typing import Any, Literal

from pydantic import Field

from dossier_core.mcp.tool import Arguments, tool
from dossier_core.model.result import Result
from dossier_core.plans.prompts import KINDS
from dossier_core.plans.state import Evidence
from dossier_core.service import planning, reach
from dossier_core.service.context import Context

_Action = Literal["status", "done", "prompt", "init", "attach", "list", "switch", "validate"]


class PlanArguments(Arguments):
    action: _Action = "status"
    id: str = Field(
        default="",
        description="The dossier whose plan it is. Leave out for the workspace at `path`",
    )
    path: str = Field(default=".", description="A folder in the repository, or a spec-kit tasks.md")
    name: str = Field(default="", description="init, switch: the feature")
    kind: str = Field(
        default="run", description=f"prompt: {', '.join(KINDS)}; run picks the one that is due"
    )
    step: str = Field(default="", description="done: the title or task id of the step that you did")
    files: list[str] = Field(default=[], description="done: the files that changed")
    commands: list[str] = Field(default=[], description="done: what you ran to check it")
    result: str = Field(default="", description="done: what that showed")


def _plan_outside(ctx: Context, args: PlanArguments) -> str:
    if not args.id or args.action == "attach":
        return f"uses the plan in or above {ctx.path(args.path)}"
    return reach.of_plan(ctx, args.id)


@tool(destructive=True, outside=_plan_outside)
def dossier_plan(ctx: Context, args: PlanArguments) -> Result[Any]:
    """Work through a feature's step plan: see its status, get the prompt for what comes next, and
    finish the current step with evidence (`done`). `attach` ties the workspace's current feature to
    the dossier `id`."""
    ctx = ctx._replace(cwd=ctx.path(args.path).resolve())
    match args.action:
        case "done":
            evidence = Evidence(files=args.files, commands=args.commands, result=args.result)
            return planning.finish_step(ctx, evidence, args.id, args.step)
        case "prompt":
            return planning.prompt(ctx, args.kind, args.id)
        case "init":
            return planning.init(ctx, args.name, args.id)
        case "switch":
            return planning.switch(ctx, args.name, args.id)
        case "attach":
            return planning.attach(ctx, args.id)
        case "list":
            return planning.list_features(ctx, args.id)
        case "validate":
            return planning.validate(ctx, args.id)
    return planning.status(ctx, args.id)
