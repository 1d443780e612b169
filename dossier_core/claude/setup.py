"""`dossier init` and `dossier uninstall`, step by step. The front end supplies how to ask."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.claude import executable
from dossier_core.claude.harness import Capability, ClaudeCode, FileChange
from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result
from dossier_core.service import context_files
from dossier_core.service.context import Context
from dossier_core.service.doctor import Finding
from dossier_core.store import tokens

# Shows the lines and asks the question. The last argument is what `--yes` answers.
Ask = Callable[[Sequence[str], str, bool], bool]


class Setup(NamedTuple):
    store: Path
    changed: Sequence[Path]
    backups: Sequence[Path]
    capabilities: Sequence[Capability]


def _confirmed(
    ctx: Context, claude: ClaudeCode, plan: Callable[[], list[FileChange]], ask: Ask
) -> Result[Setup]:
    changes, warnings = plan(), []
    lines = [
        "Changes to Claude Code's config:",
        *(f"  {change.path}: {change.summary}" for change in changes),
    ]
    if changes and not ask(lines, "Make these changes?", True):
        changes = []
        warnings.append(
            "Claude Code's config was not changed. Pass -y to make the changes without being asked."
        )
    elif changes:
        changes = (
            plan()
        )  # again: a running client may have written its config while the question was open
    backups = claude.apply(changes)
    return Result(
        Setup(ctx.store.home, [change.path for change in changes], backups, claude.capabilities()),
        warnings,
    )


def init(ctx: Context, ask: Ask, *, offline: bool, vocabulary: Path | None) -> Result[Setup]:
    claude = ClaudeCode()
    warnings = list(context_files.refresh(ctx).warnings)
    if vocabulary:
        tokens.install_vocabulary(vocabulary)
    program = executable.current()
    if executable.is_volatile(program):
        if ask([f"{program} may not last."], f"Copy Dossier to {executable.stable_path()}?", False):
            program, more, _ = executable.install()
            warnings += more
        else:
            warnings.append(
                f"{program} may not last. `dossier install` makes a stable copy; then run init again."
            )
    default_store = ctx.store.home == (Path.home() / ".dossier").resolve()
    options = [] if default_store else ["--home", str(ctx.store.home)]
    setup, more, _ = _confirmed(ctx, claude, lambda: claude.plan_install(program, options), ask)
    download = "Download tiktoken's vocabulary (1.7 MB, once) for exact token counts?"
    if not offline and not tokens.vocabulary_path().exists() and ask([], download, True):
        try:
            tokens.install_vocabulary(None)
        except DossierError as error:
            warnings.append(error.message)
    exact = tokens.vocabulary_path().exists()
    counts = Capability("exact token counts", exact, "" if exact else "estimates are shown with ~")
    return Result(setup._replace(capabilities=[*setup.capabilities, counts]), [*warnings, *more])


def uninstall(ctx: Context, ask: Ask) -> Result[Setup]:
    claude = ClaudeCode()
    return _confirmed(ctx, claude, claude.plan_uninstall, ask)


def wiring_findings() -> list[Finding]:
    try:
        missing = [c for c in ClaudeCode().capabilities() if not c.available]
    except DossierError as error:
        return [
            Finding(
                "error", "claude_code", "Claude Code", error.message, "Then run `dossier init`."
            )
        ]
    names = ", ".join(f"{c.name} ({c.note})" if c.note else c.name for c in missing)
    return (
        [
            Finding(
                "warning",
                "claude_code",
                "Claude Code",
                f"not set up: {names}",
                "Run `dossier init`.",
            )
        ]
        if missing
        else []
    )
