"""Chains. No tool here answers a review: that is a person's, in the app or on the command line."""

from typing import Any, Literal

from pydantic import Field, field_validator

from dossier_core.chains.edits import OPERATIONS, Operation
from dossier_core.chains.graph import TYPES
from dossier_core.chains.storage import TEMPLATES
from dossier_core.mcp.decoding import decoded
from dossier_core.mcp.tool import Arguments, Id, tool
from dossier_core.model.errors import invalid
from dossier_core.model.result import Result
from dossier_core.service import chain_editing, chain_reports, chain_running, reach
from dossier_core.service.context import Context

_INSERTABLE_TYPES = TYPES[1:-1]  # all but those that begin and end a chain


class ChainArguments(Arguments):
    id: Id
    chain: str = Field(default="", description="Its name. Leave out if the dossier has only one")


class InspectArguments(ChainArguments):
    action: Literal["list", "show", "last_run", "known"] = "show"
    run_id: str = ""
    about: str = Field(default="", description="known: the subject. Leave out for everything")


@tool(read_only=True)
def dossier_chain_inspect(ctx: Context, args: InspectArguments) -> Result[Any]:
    """List a dossier's chains and runs; show a chain, explained and validated; summarise its last
    run; or ask what is known about something: facts, reviews, the last passed files, and the user's
    goals and preferences."""
    match args.action:
        case "list":
            return chain_reports.overview(ctx, args.id)
        case "last_run":
            return chain_reports.report(ctx, args.id, args.run_id)
        case "known":
            return chain_reports.known_about(ctx, args.id, args.about)
    return chain_editing.show(ctx, args.id, args.chain)


class NewArguments(Arguments):
    id: Id
    chain: str = Field(description="A name for it")
    template: str = Field(default="build", description=", ".join(TEMPLATES))
    goal: str
    workspace: str = Field(default="", description="The folder that files are written to")
    facts: list[str] = Field(default=[], description="What the user has stated as true")
    gaps: list[str] = []


def _new_outside(_ctx: Context, args: NewArguments) -> str:
    if not args.workspace:
        return ""
    return f"gives a chain the workspace {args.workspace}"


@tool(idempotent=True, outside=_new_outside)
def dossier_chain_new(ctx: Context, args: NewArguments) -> Result[chain_editing.Chain]:
    """Build a chain of agent steps from a template. `portfolio` has a review gate and uses only
    approved facts."""
    return chain_editing.new(
        ctx,
        args.id,
        name=args.chain,
        template=args.template,
        goal=args.goal,
        workspace=args.workspace,
        facts=args.facts,
        gaps=args.gaps,
    )


class OperationArguments(Arguments):
    op: str = Field(description=", ".join(OPERATIONS))
    node: str = Field(
        default="", description="remove, set, add_context: a node's id, exact title or unique type"
    )
    after: str = Field(default="", description="insert, connect, disconnect: the earlier node")
    before: str = Field(default="", description="insert, connect, disconnect: the later node")
    type: str = Field(default="", description=f"insert: {', '.join(_INSERTABLE_TYPES)}")
    title: str = ""
    kind: str = Field(default="", description="connect: flow, midput or reject")
    values: dict[str, str | list[str]] = Field(
        default={},
        description=(
            "prompt, web (true or false); request, facts, gaps, workspace; "
            "for context one of text, file, artifact, url; policy"
        ),
    )

    @field_validator("values")
    @classmethod
    def _lists_decoded(cls, values: dict[str, object]) -> dict[str, object]:
        """Only these two are lists: a prompt or a context's text may itself be JSON."""
        lists = [key for key in values if key.lower() in ("facts", "gaps")]
        return values | {key: decoded(values[key], list[str] | str) for key in lists}


class EditArguments(ChainArguments):
    operations: list[OperationArguments]
    dry_run: bool = False

    def edits(self) -> list[Operation]:
        return [Operation(**operation.model_dump()) for operation in self.operations]


def _edit_outside(_ctx: Context, args: EditArguments) -> str:
    if args.dry_run:
        return ""
    return reach.of_edit(args.edits())


@tool(destructive=True, outside=_edit_outside)
def dossier_chain_edit(ctx: Context, args: EditArguments) -> Result[chain_editing.Chain]:
    """Change a chain: insert a step or a review gate, remove a node or an edge, add context, set
    the initialiser, or repair it (which restores an emptied request). The operations are simulated
    and validated together, and applied all or not at all."""
    operations = args.edits()
    if args.dry_run:
        return chain_editing.simulate(ctx, args.id, args.chain, operations)
    return chain_editing.edit(ctx, args.id, args.chain, operations)


class RunArguments(ChainArguments):
    action: Literal["start", "next", "submit", "stop", "retry", "materialize"]
    run_id: str = Field(default="", description="Default: the latest run")
    node: str = Field(default="", description="submit: the step that you did")
    output: str = Field(
        default="", description="submit: your answer, in the form that the prompt asks for"
    )
    dry_run: bool = Field(default=False, description="materialize: only show the diff")


def _run_outside(ctx: Context, args: RunArguments) -> str:
    match args.action:
        case "start":
            return reach.of_start(ctx, args.id, args.chain)
        case "submit":
            return reach.of_submit(ctx, args.id, args.run_id)
        case "materialize":
            return reach.of_materialize(ctx, args.id, args.run_id, dry_run=args.dry_run)
        case "stop":
            return ""
        case "retry":
            return reach.of_retry(ctx, args.id, args.run_id)
    return reach.of_next(ctx, args.id, args.run_id)


@tool(destructive=True, outside=_run_outside)
def dossier_chain_run(ctx: Context, args: RunArguments) -> Result[Any]:
    """Run a chain, which may write files in its workspace and read its context files. While `state`
    is step, do what `prompt` says and submit your answer; the reply is the next step. If the prompt
    is cut, read the rest with dossier_more first. At a review, stop and tell the person. Only the
    chain writes files: do not write them yourself."""
    match args.action:
        case "start":
            return chain_running.start(ctx, args.id, args.chain)
        case "submit" if not args.node:
            raise invalid("Name the node that this output is for.")
        case "submit":
            return chain_running.submit(ctx, args.id, args.run_id, args.node, args.output)
        case "materialize":
            return chain_running.write_files(ctx, args.id, args.run_id, dry_run=args.dry_run)
        case "stop":
            return chain_running.stop(ctx, args.id, args.run_id)
        case "retry":
            return chain_running.retry(ctx, args.id, args.run_id)
    return chain_running.next_step(ctx, args.id, args.run_id)
