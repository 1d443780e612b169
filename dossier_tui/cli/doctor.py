"""The command that checks the store and the wiring."""

import click

from dossier_core.claude.setup import wiring_findings
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.service.doctor import Finding, examine
from dossier_tui.cli.common import reporting


def _total(findings: list[Finding], severity: str) -> int:
    return sum(finding.severity == severity for finding in findings)


def _report(findings: list[Finding]) -> str:
    ordered = sorted(findings, key=lambda finding: finding.severity)
    lines = [f"{f.severity:<8}{f.subject}: {f.message}\n{'':8}{f.advice}".rstrip() for f in ordered]
    return "\n".join(
        [*lines, ", ".join(count(_total(findings, kind), kind) for kind in ("error", "warning"))]
    )


@click.command()
@click.option(
    "--fix", is_flag=True, help="Write down healable values and remove leftover temporary files."
)
@reporting(_report, failed=lambda findings: _total(findings, "error") > 0)
def doctor(ctx: Context, fix: bool) -> Result[list[Finding]]:
    """Check the store and Claude Code's wiring."""
    return Result([*examine(ctx, fix=fix), *wiring_findings()])
