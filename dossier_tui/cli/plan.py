"""`dossier plan`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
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

_FOLLOW_INTERVAL = 0.25  # seconds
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
_copy_option = click.option("--copy", is_flag=True, help="Also put it on the clipboard.")
_raw_option = click.option("--raw", is_flag=True, help="Print the prompt alone, with no heading.")


@click.group()
def plan() -> None:
    """Keep a feature's step plan that any assistant can continue."""


def _headline(found: Status) -> str:
    headline = f"{found.feature}: {found.outcome}, {found.done}/{found.total} done."
    if found.outcome == "valid":
        headline += f" Current step: {found.current}"
    return headline


def _status_text(found: Status) -> str:
    lines = [_headline(found)]
    phase = ""
    for step in found.steps:
        if step.phase != phase:
            phase = step.phase
            lines.append(phase)
        indent = " " * step.depth
        lines.append(f"  {indent}{_MARKS[step.state]} {step.title}")
    lines += [f"Risk: {risk}" for risk in found.risks]
    lines += [f"{found.file}, {error}" for error in found.errors]
    return "\n".join(lines)


def _started_text(started: planning.Started) -> str:
    made = "nothing was missing"
    if started.created:
        made = f"{len(started.created)} files created"
    context = ", ".join(started.context) or "none found"
    feature_file = started.path / "FEATURE.md"
    return (
        f"{started.feature} is the current feature ({made}).\n"
        f"Repository context: {context}\n"
        f"Fill in {feature_file}, then use `dossier plan run`."
    )


@plan.command()
@click.argument("name", default="")
@dossier_option("Keep the plan in this dossier, for work with no repository.")
@_reporting(_started_text)
def init(ctx: Context, name: str, dossier: Ref) -> Result[planning.Started]:
    """Create a feature's files and make it the current one."""
    return planning.init(ctx, name, dossier)


def _features_text(features: list[planning.Listed]) -> str:
    rows = []
    for listed in features:
        mark = "*" if listed.current else ""
        rows.append((mark, listed.feature, listed.progress))
    return table(("", "FEATURE", "PLAN"), rows)


@plan.command("list")
@plan_of
@_reporting(_features_text)
def list_(ctx: Context, dossier: Ref) -> Result[list[planning.Listed]]:
    """List the features; * marks the current one."""
    return planning.list_features(ctx, dossier)


@plan.command()
@click.argument("name")
@plan_of
@_reporting(_headline)
def switch(ctx: Context, name: str, dossier: Ref) -> Result[Status]:
    """Make another feature the current one."""
    return planning.switch(ctx, name, dossier)


@plan.command()
@click.argument("name", default="")
@plan_of
@_reporting(lambda path: f"Archived as {path}")
def archive(ctx: Context, name: str, dossier: Ref) -> Result[Path]:
    """Rename a feature to <name>.archived."""
    return planning.archive(ctx, name, dossier)


@plan.command()
@_reporting(lambda path: f".handoff/ is listed in {path}")
def ignore(ctx: Context) -> Result[Path]:
    """List .handoff/ in .git/info/exclude."""
    return planning.ignore(ctx)


def _exported_text(paths: list[Path]) -> str:
    if not paths:
        return "Every template is there already."
    return "\n".join(str(path) for path in paths)


@plan.command()
@plan_of
@_reporting(_exported_text)
def export(ctx: Context, dossier: Ref) -> Result[list[Path]]:
    """Copy the templates to .handoff/templates/, to edit."""
    return planning.export(ctx, dossier)


@plan.command()
@click.option("--follow", is_flag=True, help="Print each change until the plan is complete.")
@plan_of
@_reporting(_status_text)
def status(ctx: Context, follow: bool, dossier: Ref) -> Result[Status]:
    """Show the steps, the current one and the risks."""
    if follow:
        return _follow_until_complete(ctx, dossier)
    return planning.status(ctx, dossier)


def _follow_until_complete(ctx: Context, dossier: Ref) -> Result[Status]:
    """Print each status but the last, which is the command's result."""
    as_json = click.get_current_context().params["as_json"]
    shown = None
    while True:
        result = planning.status(ctx, dossier)
        if result.data.outcome == "complete":
            return result
        if result != shown:
            if as_json:
                print_json(envelope(result))
            else:
                say(_status_text(result.data))
            shown = result
        time.sleep(_FOLLOW_INTERVAL)


def _next_step_text(found: Status) -> str:
    match found.outcome:
        case "valid":
            return found.current or ""
        case "complete":
            return "Every step is done."
        case "invalid":
            return "`dossier plan validate` says what to mend."
        case _:
            return "There is no plan yet: use `dossier plan run`."


@plan.command("next")
@plan_of
@_reporting(_next_step_text)
def next_(ctx: Context, dossier: Ref) -> Result[Status]:
    """Print the current step."""
    return planning.status(ctx, dossier)


@plan.command()
@plan_of
@_reporting(_headline)
def validate(ctx: Context, dossier: Ref) -> Result[Status]:
    """Exit 1 if the plan is invalid or not initialized."""
    return planning.validate(ctx, dossier)


@plan.command()
@click.option("--files", multiple=True, help="What changed.")
@click.option("--commands", multiple=True, help="What was run to check it.")
@click.option("--result", "--evidence", default="", help="What that showed.")
@click.option(
    "--step", default="", help="Refuse unless the step with this title or task id is due."
)
@plan_of
@_reporting(_headline)
def done(
    ctx: Context,
    files: tuple[str, ...],
    commands: tuple[str, ...],
    result: str,
    step: str,
    dossier: Ref,
) -> Result[Status]:
    """Finish the current step, with evidence, and mark the next."""
    evidence = Evidence(files=files, commands=commands, result=result)
    return planning.finish_step(ctx, evidence, dossier, step)


def _attached_line(found: Status | None) -> str:
    if not found:
        return "No plan is attached."
    return f"Attached. {_headline(found)}"


@plan.command()
@dossier_argument
@click.argument("tasks_file", metavar="[FILE]", default="", type=click.Path())
@click.option("--detach", is_flag=True, help="Undo that. The feature's files stay.")
@_reporting(_attached_line)
def attach(ctx: Context, dossier: Ref, tasks_file: str, detach: bool) -> Result[Status | None]:
    """Tie the current feature, or a spec-kit tasks.md, to a dossier."""
    return planning.attach(ctx, dossier, detach=detach, tasks_file=tasks_file)


def _prompt_command(function: Callable[..., Result[Prompt]]) -> Callable[..., None]:
    """Give a function the options and the output that all prompt commands share."""
    command = _reporting(lambda found: found.prompt)(function)
    return _copy_option(_raw_option(plan_of(command)))


def _hand_over(result: Result[Prompt], *, copy: bool, raw: bool) -> Result[Prompt]:
    """Print the prompt's heading and put it on the clipboard, as far as these were asked for."""
    found = result.data
    if found.kind == "complete":
        return result
    if not raw:
        heading = f"The {found.kind} prompt for {found.feature}: paste it to your assistant"
        say(f"── {heading} ──", err=True)
    if copy and not clipboard.copy(found.prompt):
        text = "Nothing was copied: none of pbcopy, wl-copy, xclip and xsel is working here."
        return result.warn(Notice("unavailable", text))
    return result


def _add_guarded_prompt(kind: str, summary: str) -> None:
    @plan.command(kind, help=summary)
    @_prompt_command
    def command(ctx: Context, copy: bool, raw: bool, dossier: Ref) -> Result[Prompt]:
        result = planning.prompt(ctx, kind, dossier, guarded=True)
        return _hand_over(result, copy=copy, raw=raw)


for _kind, _summary in _PROMPTS.items():
    _add_guarded_prompt(_kind, _summary)


@plan.command("prompt")
@click.argument("kind", type=click.Choice(KINDS))
@_prompt_command
def _any_prompt(ctx: Context, kind: str, copy: bool, raw: bool, dossier: Ref) -> Result[Prompt]:
    """Print any prompt, without its guards."""
    result = planning.prompt(ctx, kind, dossier, guarded=False)
    return _hand_over(result, copy=copy, raw=raw)
