"""`dossier chain`."""

import shlex
from pathlib import Path

import click

from dossier_core.chains.storage import TEMPLATES
from dossier_core.model.result import Result
from dossier_core.service import chain_editing, chain_reports, chain_running
from dossier_core.service.chain_driver import Progress
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Overview, Report
from dossier_core.service.context import Context
from dossier_core.store.inputs import read_text
from dossier_tui.cli.arguments import FILE, dossier_argument
from dossier_tui.cli.common import reporting
from dossier_tui.cli.printing import say, table

name_argument = click.argument("name", default="")
run_argument = click.argument("run_id", metavar="RUN")
auto_option = click.option(
    "--auto", is_flag=True, help="Do the steps through headless Claude Code, up to a review."
)


@click.group()
def chain() -> None:
    """Run agent workflows with review gates and safe output."""


def _chain(found: Chain | Report) -> str:
    if isinstance(found, Chain):
        return "\n".join(
            [
                str(found.path),
                *(f"  {line}" for line in found.explanation),
                *map(str, found.problems),
            ]
        )
    log = [f"  {moment.astimezone():%F %R}  {text}" for moment, text in found.log]
    facts = [f"  {fact.id}  {fact.approval:<9}  {fact.claim}" for fact in found.facts]
    return "\n".join(
        [f"{found.run.run_id}: {found.run.state} {found.run.node} {found.reason}", *log, *facts]
    )


def _progress(found: Progress) -> str:
    head = f"{found.run_id}: {found.state}{f' at {found.node}' if found.node not in (None, found.state) else ''}"
    where = f"{shlex.quote(click.get_current_context().params['dossier'])} {found.run_id}"
    answer = f"Answer in the app, or with: dossier chain review {where} {'|'.join(chain_running.DECISIONS)}"
    details = {
        "step": f"\n{found.prompt}",
        "review": "\n".join([*(f"  {f.id}  {f.claim}" for f in found.candidates), answer]),
        "failed": f"{found.reason}\nGo on with: dossier chain retry {where}",
        "done": f"Wrote {', '.join(found.written)}" if found.written else "",
    }
    return f"{head}{f' (cost ${found.cost_usd:.4f})' if found.cost_usd else ''}\n{details[found.state]}"


def _unattended(ctx: Context, dossier: str, run_id: str) -> Result[Progress]:
    import asyncio
    import signal

    from dossier_core.claude.unattended import run_steps
    from dossier_core.service.facade import DossierService

    # Being told to end cancels the step as ctrl+c does, so that the client is not left running.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: signal.raise_signal(signal.SIGINT))
    service = DossierService(ctx._replace(actor="agent"))
    return asyncio.run(
        run_steps(service, dossier, run_id, lambda step: say(f"{step.node}…", err=True))
    )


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
@reporting(_chain)
def new(
    ctx: Context,
    dossier: str,
    name: str,
    template: str,
    goal: str,
    workspace: str,
    facts: tuple[str, ...],
    gaps: tuple[str, ...],
) -> Result[Chain]:
    """Make a chain from a template."""
    return chain_editing.new(ctx, dossier, name, template, goal, workspace, facts, gaps)


def _overview(found: Overview) -> str:
    rows = [
        (
            run.run_id,
            run.chain,
            f"{run.started.astimezone():%F %R}",
            "stopped" if run.stopped else run.state,
            run.node,
        )
        for run in found.runs
    ]
    return f"Chains: {', '.join(found.chains) or 'none'}\n" + (
        table(("RUN", "CHAIN", "STARTED", "STATE", "AT"), rows) if rows else ""
    )


@chain.command("list")
@dossier_argument
@reporting(_overview)
def list_(ctx: Context, dossier: str) -> Result[Overview]:
    """List a dossier's chains and runs."""
    return chain_reports.overview(ctx, dossier)


@chain.command()
@dossier_argument
@click.argument("name", metavar="[NAME|RUN]", default="")
@reporting(_chain)
def show(ctx: Context, dossier: str, name: str) -> Result[Chain] | Result[Report]:
    """Explain a chain, or show a run's log and ledger."""
    return (
        chain_reports.report(ctx, dossier, name)
        if name.startswith("run_")
        else chain_editing.show(ctx, dossier, name)
    )


@chain.command()
@dossier_argument
@name_argument
@reporting(lambda found: f"{found.name} is valid")
def validate(ctx: Context, dossier: str, name: str) -> Result[Chain]:
    """Exit 1 if a chain cannot run, saying what to mend."""
    return chain_editing.validate(ctx, dossier, name)


@chain.command()
@dossier_argument
@name_argument
@auto_option
@reporting(_progress)
def run(ctx: Context, dossier: str, name: str, auto: bool) -> Result[Progress]:
    """Start a run."""
    started = chain_running.start(ctx, dossier, name)
    return _unattended(ctx, dossier, started.data.run_id) if auto else started


@chain.command("next")
@dossier_argument
@run_argument
@auto_option
@reporting(_progress)
def next_(ctx: Context, dossier: str, run_id: str, auto: bool) -> Result[Progress]:
    """Do what needs no agent, and print the next prompt."""
    return (
        _unattended(ctx, dossier, run_id) if auto else chain_running.next_step(ctx, dossier, run_id)
    )


@chain.command()
@dossier_argument
@run_argument
@click.argument("node")
@click.option(
    "--from-file", type=FILE, required=True, help="The step's output; - reads standard input."
)
@reporting(_progress)
def submit(ctx: Context, dossier: str, run_id: str, node: str, from_file: Path) -> Result[Progress]:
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
@reporting(_progress)
def review(
    ctx: Context, dossier: str, run_id: str, decision: str, note: str, **facts: tuple[str, ...]
) -> Result[Progress]:
    """Answer a review gate."""
    answers = dict.fromkeys(facts["approve_fact"], True) | dict.fromkeys(
        facts["reject_fact"], False
    )
    return chain_running.review(ctx, dossier, run_id, decision, note, answers)


@chain.command()
@dossier_argument
@run_argument
@reporting(_progress)
def stop(ctx: Context, dossier: str, run_id: str) -> Result[Progress]:
    """Stop a run. It can be retried."""
    return chain_running.stop(ctx, dossier, run_id)


@chain.command()
@dossier_argument
@run_argument
@reporting(_progress)
def retry(ctx: Context, dossier: str, run_id: str) -> Result[Progress]:
    """Go on from the node that failed."""
    return chain_running.retry(ctx, dossier, run_id)


@chain.command()
@dossier_argument
@run_argument
@click.option("--dry-run", is_flag=True, help="Only show the diff.")
@reporting(lambda diff: diff or "The workspace has these files already.")
def materialize(ctx: Context, dossier: str, run_id: str, dry_run: bool) -> Result[str]:
    """Write a run's last passed files."""
    return chain_running.write_files(ctx, dossier, run_id, dry_run=dry_run)
