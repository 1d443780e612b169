"""`dossier chain`."""

import shlex
from pathlib import Path

import click

from dossier_core.chains.storage import TEMPLATES
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import chain_editing, chain_reports, chain_running
from dossier_core.service.chain_driver import Progress
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Overview, Report
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli import chain_memory
from dossier_tui.cli.arguments import FILE, dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import local_time, say, table

name_argument = click.argument("name", default="")
run_argument = click.argument("run_id", metavar="RUN")
auto_option = click.option(
    "--auto", is_flag=True, help="Do the steps through headless Claude Code, up to a review."
)


@click.group()
def chain() -> None:
    """Run agent workflows with review gates and safe output."""


chain.add_command(chain_memory.known)
chain.add_command(chain_memory.remember)
chain.add_command(chain_memory.forget)


def _chain_text(found: Chain) -> str:
    lines = [str(found.path)]
    lines += [f"  {line}" for line in found.explanation]
    lines += [str(problem) for problem in found.problems]
    return "\n".join(lines)


def _report_text(report: Report) -> str:
    run = report.run
    lines = [f"{run.run_id}: {run.state} {run.node} {report.reason}"]
    lines += [f"  {local_time(moment)}  {text}" for moment, text in report.log]
    lines += [f"  {fact.id}  {fact.approval:<9}  {fact.claim}" for fact in report.facts]
    return "\n".join(lines)


def _chain_or_report_text(found: Chain | Report) -> str:
    if isinstance(found, Chain):
        return _chain_text(found)
    return _report_text(found)


def _progress_text(progress: Progress) -> str:
    headline = f"{progress.run_id}: {progress.state}"
    if progress.node not in (None, progress.state):
        headline += f" at {progress.node}"
    if progress.cost_usd:
        headline += f" (cost ${progress.cost_usd:.4f})"
    return f"{headline}\n{_progress_details(progress)}"


def _progress_details(progress: Progress) -> str:
    dossier = click.get_current_context().params["dossier"]
    arguments = f"{shlex.quote(dossier)} {progress.run_id}"
    match progress.state:
        case "step":
            return f"\n{progress.prompt}"
        case "review":
            decisions = "|".join(chain_running.DECISIONS)
            command = f"dossier chain review {arguments} {decisions}"
            lines = [f"  {fact.id}  {fact.claim}" for fact in progress.candidates]
            lines.append(f"Answer in the app, or with: {command}")
            return "\n".join(lines)
        case "failed":
            return f"{progress.reason}\nGo on with: dossier chain retry {arguments}"
        case "done" if progress.written:
            return "Wrote " + ", ".join(progress.written)
        case _:
            return ""


def _run_unattended(ctx: Context, dossier: Ref, run_id: str) -> Result[Progress]:
    import asyncio
    import signal

    from dossier_core.claude.unattended import run_steps
    from dossier_core.service.facade import DossierService

    def interrupt(*_: object) -> None:
        signal.raise_signal(signal.SIGINT)

    def announce(step: Progress) -> None:
        say(f"{step.node}…", err=True)

    # Being told to end cancels the step as ctrl+c does, so that the client is not left running.
    signal.signal(signal.SIGTERM, interrupt)
    signal.signal(signal.SIGHUP, interrupt)
    service = DossierService(ctx._replace(actor="agent"))
    return asyncio.run(run_steps(service, dossier, run_id, announce))


@chain.command()
@dossier_argument
@click.argument("name")
@click.option(
    "--template",
    type=click.Choice(TEMPLATES, case_sensitive=False),
    default="build",
    show_default=True,
)
@click.option("--goal", required=True, help="What the chain is to do.")
@click.option(
    "--workspace",
    default="",
    type=click.Path(file_okay=False),
    help="The folder that files are written to.",
)
@click.option("--fact", "facts", multiple=True, help="Something you know to be true.")
@click.option("--gap", "gaps", multiple=True, help="Something to find out.")
@reporting(_chain_text)
def new(
    ctx: Context,
    dossier: Ref,
    name: str,
    template: str,
    goal: str,
    workspace: str,
    facts: tuple[str, ...],
    gaps: tuple[str, ...],
) -> Result[Chain]:
    """Make a chain from a template."""
    return chain_editing.new(ctx, dossier, name, template, goal, workspace, facts, gaps)


def _overview_text(overview: Overview) -> str:
    names = ", ".join(overview.chains) or "none"
    lines = [f"Chains: {names}"]
    rows = []
    for run in overview.runs:
        state = "stopped" if run.stopped else run.state
        rows.append((run.run_id, run.chain, local_time(run.started), state, run.node))
    if rows:
        lines.append(table(("RUN", "CHAIN", "STARTED", "STATE", "AT"), rows))
    return "\n".join(lines)


@chain.command("list")
@dossier_argument
@reporting(_overview_text)
def list_(ctx: Context, dossier: Ref) -> Result[Overview]:
    """List a dossier's chains and runs."""
    return chain_reports.overview(ctx, dossier)


@chain.command()
@dossier_argument
@click.argument("name", metavar="[NAME|RUN]", default="")
@reporting(_chain_or_report_text)
def show(ctx: Context, dossier: Ref, name: str) -> Result[Chain] | Result[Report]:
    """Explain a chain, or show a run's log and ledger."""
    if name.startswith("run_"):
        return chain_reports.report(ctx, dossier, name)
    return chain_editing.show(ctx, dossier, name)


@chain.command()
@dossier_argument
@name_argument
@reporting(lambda found: f"{found.name} is valid")
def validate(ctx: Context, dossier: Ref, name: str) -> Result[Chain]:
    """Exit 1 if a chain cannot run, saying what to mend."""
    return chain_editing.validate(ctx, dossier, name)


def _repair_text(found: Chain) -> str:
    lines = [*found.changes, *(f"Still to mend: {problem}" for problem in found.problems)]
    return "\n".join(lines) or f"{found.name} is valid: there is nothing to repair."


@chain.command()
@dossier_argument
@name_argument
@click.option("--goal", default="", help="The request, in place of the one that is found.")
@click.option(
    "--workspace",
    default="",
    type=click.Path(file_okay=False),
    help="The folder that files are written to.",
)
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@reporting(_repair_text)
def repair(
    ctx: Context, dossier: Ref, name: str, goal: str, workspace: str, dry_run: bool
) -> Result[Chain]:
    """Mend a chain's edges, and restore an emptied request."""
    return chain_editing.repair(ctx, dossier, name, goal=goal, workspace=workspace, dry_run=dry_run)


@chain.command()
@dossier_argument
@name_argument
@auto_option
@reporting(_progress_text)
def run(ctx: Context, dossier: Ref, name: str, auto: bool) -> Result[Progress]:
    """Start a run."""
    started = chain_running.start(ctx, dossier, name)
    if auto:
        return _run_unattended(ctx, dossier, started.data.run_id)
    return started


@chain.command("next")
@dossier_argument
@run_argument
@auto_option
@reporting(_progress_text)
def next_(ctx: Context, dossier: Ref, run_id: str, auto: bool) -> Result[Progress]:
    """Do what needs no agent, and print the next prompt."""
    if auto:
        return _run_unattended(ctx, dossier, run_id)
    return chain_running.next_step(ctx, dossier, run_id)


@chain.command()
@dossier_argument
@run_argument
@click.argument("node")
@click.option(
    "--from-file", type=FILE, required=True, help="The step's output; - reads standard input."
)
@reporting(_progress_text)
def submit(ctx: Context, dossier: Ref, run_id: str, node: str, from_file: Path) -> Result[Progress]:
    """Hand in a step's output."""
    return chain_running.submit(ctx, dossier, run_id, node, read_text(from_file))


@chain.command()
@dossier_argument
@run_argument
@click.argument("decision", type=click.Choice(chain_running.DECISIONS, case_sensitive=False))
@click.option("--note", default="")
@click.option("--approve-fact", multiple=True, metavar="ID")
@click.option(
    "--reject-fact",
    multiple=True,
    metavar="ID",
    help="Approving takes every candidate fact but these.",
)
@reporting(_progress_text)
def review(
    ctx: Context,
    dossier: Ref,
    run_id: str,
    decision: str,
    note: str,
    approve_fact: tuple[str, ...],
    reject_fact: tuple[str, ...],
) -> Result[Progress]:
    """Answer a review gate."""
    approved = dict.fromkeys(approve_fact, True)
    rejected = dict.fromkeys(reject_fact, False)
    return chain_running.review(ctx, dossier, run_id, decision, note, approved | rejected)


@chain.command()
@dossier_argument
@run_argument
@reporting(_progress_text)
def stop(ctx: Context, dossier: Ref, run_id: str) -> Result[Progress]:
    """Stop a run. It can be retried."""
    return chain_running.stop(ctx, dossier, run_id)


@chain.command()
@dossier_argument
@run_argument
@reporting(_progress_text)
def retry(ctx: Context, dossier: Ref, run_id: str) -> Result[Progress]:
    """Go on from the node that failed."""
    return chain_running.retry(ctx, dossier, run_id)


@chain.command()
@dossier_argument
@run_argument
@click.option("--dry-run", is_flag=True, help="Only show the diff.")
@reporting(lambda diff: diff or "The workspace has these files already.")
def materialize(ctx: Context, dossier: Ref, run_id: str, dry_run: bool) -> Result[str]:
    """Write a run's last passed files."""
    return chain_running.write_files(ctx, dossier, run_id, dry_run=dry_run)
