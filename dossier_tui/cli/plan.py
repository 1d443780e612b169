"""`dossier plan`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from dossier_core.model.result import Result, envelope
from dossier_core.plans.prompts import KINDS
from dossier_core.plans.state import Evidence
from dossier_core.service import planning
from dossier_core.service.context import Context
from dossier_core.service.planning import Prompt, Status
from dossier_tui import clipboard
from dossier_tui.cli.arguments import dossier_argument, dossier_option
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import print_json, say, table

# A plan in a repository needs no store.
_reporting = partial(reporting, if_missing="ignore")

_MARKS = {"done": "[x]", "current": "[>]", "todo": "[ ]", "unknown": "[?]"}
_PROMPTS = {
    "run": "Print the prompt that the saved state calls for.",
    "generate": "Print the prompt that writes the spec and the plan.",
    "spec": "Print the prompt that writes SPEC.md.",
    "design": "Print the prompt that writes DESIGN.md.",
    "tasks": "Print the prompt that turns the spec into steps.",
    "start": "Print the prompt that begins the work.",
    "continue": "Print the prompt that resumes the work.",
    "drift": "Print the prompt that audits intent and decisions against the code.",
}
plan_of = dossier_option("Use this dossier's plan instead of the workspace here.")


@click.group()
def plan() -> None:
    """Keep a feature's step plan that any assistant can continue."""


def _headline(found: Status) -> str:
    step = f" Current step: {found.current}" if found.outcome == "valid" else ""
    return f"{found.feature}: {found.outcome}, {found.done}/{found.total} done.{step}"


def _status(found: Status) -> str:
    steps = [f"  {' ' * step.depth}{_MARKS[step.state]} {step.title}" for step in found.steps]
    notes = [
        *(f"Risk: {risk}" for risk in found.risks),
        *(f"STATE.md, {error}" for error in found.errors),
    ]
    return "\n".join([_headline(found), *steps, *notes])


def _started(started: planning.Started) -> str:
    made = f"{len(started.created)} files created" if started.created else "nothing was missing"
    context = f"Repository context: {', '.join(started.context) or 'none found'}"
    advice = f"Fill in {started.path / 'FEATURE.md'}, then use `dossier plan run`."
    return f"{started.feature} is the current feature ({made}).\n{context}\n{advice}"


@plan.command()
@click.argument("name", default="")
@dossier_option("Keep the plan in this dossier, for work with no repository.")
@_reporting(_started)
def init(ctx: Context, name: str, dossier: str) -> Result[planning.Started]:
    """Create a feature's files and make it the current one."""
    return planning.init(ctx, name, dossier)


@plan.command("list")
@plan_of
@_reporting(
    lambda found: table(
        ("", "FEATURE", "PLAN"), [("*" * f.current, f.feature, f.progress) for f in found]
    )
)
def list_(ctx: Context, dossier: str) -> Result[list[planning.Listed]]:
    """List the features; * marks the current one."""
    return planning.list_features(ctx, dossier)


@plan.command()
@click.argument("name")
@plan_of
@_reporting(_headline)
def switch(ctx: Context, name: str, dossier: str) -> Result[Status]:
    """Make another feature the current one."""
    return planning.switch(ctx, name, dossier)


@plan.command()
@click.argument("name", default="")
@plan_of
@_reporting(lambda path: f"Archived as {path}")
def archive(ctx: Context, name: str, dossier: str) -> Result[Path]:
    """Rename a feature to <name>.archived."""
    return planning.archive(ctx, name, dossier)


@plan.command()
@_reporting(lambda path: f".handoff/ is listed in {path}")
def ignore(ctx: Context) -> Result[Path]:
    """List .handoff/ in .git/info/exclude."""
    return planning.ignore(ctx)


@plan.command()
@plan_of
@_reporting(lambda paths: "\n".join(map(str, paths)) or "Every template is there already.")
def export(ctx: Context, dossier: str) -> Result[list[Path]]:
    """Copy the templates to .handoff/templates/, to edit."""
    return planning.export(ctx, dossier)


@plan.command()
@click.option("--follow", is_flag=True, help="Print each change until the plan is complete.")
@plan_of
@_reporting(_status)
def status(ctx: Context, follow: bool, dossier: str) -> Result[Status]:
    """Show the steps, the current one and the risks."""
    shown = None
    while (result := planning.status(ctx, dossier)).data.outcome != "complete" and follow:
        if result != shown and click.get_current_context().params["as_json"]:
            print_json(envelope(result))
        elif result != shown:
            say(_status(result.data))
        shown = result
        time.sleep(0.25)
    return result


def _next(found: Status) -> str:
    advice = {
        "complete": "Every step is done.",
        "invalid": "`dossier plan validate` says what to mend.",
    }
    return (
        found.current or ""
        if found.outcome == "valid"
        else advice.get(found.outcome, "There is no plan yet: use `dossier plan run`.")
    )


@plan.command("next")
@plan_of
@_reporting(_next)
def next_(ctx: Context, dossier: str) -> Result[Status]:
    """Print the current step."""
    return planning.status(ctx, dossier)


@plan.command()
@plan_of
@_reporting(_headline)
def validate(ctx: Context, dossier: str) -> Result[Status]:
    """Exit 1 if the plan is invalid or not initialized."""
    return planning.validate(ctx, dossier)


@plan.command()
@click.option("--files", multiple=True, help="What changed.")
@click.option("--commands", multiple=True, help="What was run to check it.")
@click.option("--result", "--evidence", default="", help="What that showed.")
@click.option("--step", default="", help="Refuse unless this is the current step's title.")
@plan_of
@_reporting(_headline)
def done(
    ctx: Context,
    files: tuple[str, ...],
    commands: tuple[str, ...],
    result: str,
    step: str,
    dossier: str,
) -> Result[Status]:
    """Finish the current step, with evidence, and mark the next."""
    return planning.finish_step(ctx, Evidence(files, commands, result), dossier, step)


@plan.command()
@dossier_argument
@click.option("--detach", is_flag=True, help="Undo that. The feature's files stay.")
@_reporting(lambda found: f"Attached. {_headline(found)}" if found else "No plan is attached.")
def attach(ctx: Context, dossier: str, detach: bool) -> Result[Status | None]:
    """Tie the current feature to a dossier."""
    return planning.attach(ctx, dossier, detach=detach)


def _prompting(name: str, summary: str, *extra: Callable[[Any], Any]) -> None:
    @click.option("--copy", is_flag=True, help="Also put it on the clipboard.")
    @click.option("--raw", is_flag=True, help="Print the prompt alone, with no heading.")
    @plan_of
    @_reporting(lambda found: found.prompt)
    def command(
        ctx: Context, copy: bool, raw: bool, dossier: str, kind: str = ""
    ) -> Result[Prompt]:
        result = planning.prompt(ctx, kind or name, dossier, guarded=not kind)
        if result.data.kind == "complete":
            return result
        if not raw:
            say(
                f"── The {result.data.kind} prompt for {result.data.feature}: paste it to your assistant ──",
                err=True,
            )
        if copy and not clipboard.copy(result.data.prompt):
            return result.warn(
                "Nothing was copied: none of pbcopy, wl-copy, xclip and xsel is working here."
            )
        return result

    for decorate in extra:
        decorate(command)
    plan.command(name, help=summary)(command)


for _name, _summary in _PROMPTS.items():
    _prompting(_name, _summary)
_prompting(
    "prompt",
    "Print any prompt, without its guards.",
    click.argument("kind", type=click.Choice(KINDS)),
)
