"""The command that checks the store and the wiring."""

import click

from dossier_core.claude.setup import wiring_findings
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.service.doctor import Finding, examine
from dossier_tui.cli.common import reporting


def _total(findings: list[Finding], severity: str) -> int:
    return sum(1 for finding in findings if finding.severity == severity)


def _has_errors(findings: list[Finding]) -> bool:
    return _total(findings, "error") > 0


def _findings_text(findings: list[Finding]) -> str:
    lines = []
    for finding in sorted(findings, key=lambda finding: finding.severity):
        problem = f"{finding.severity:<8}{finding.subject}: {finding.message}"
        lines.append(f"{problem}\n        {finding.advice}".rstrip())
    errors = count(_total(findings, "error"), "error")
    warnings = count(_total(findings, "warning"), "warning")
    lines.append(f"{errors}, {warnings}")
    return "\n".join(lines)


@click.command()
@click.option(
    "--fix", is_flag=True, help="Write down healable values and remove leftover temporary files."
)
@reporting(_findings_text, failed=_has_errors)
def doctor(ctx: Context, fix: bool) -> Result[list[Finding]]:
    """Check the store and Claude Code's wiring."""
    return Result([*examine(ctx, fix=fix), *wiring_findings()])
