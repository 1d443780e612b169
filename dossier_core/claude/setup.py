"""`dossier init` and `dossier uninstall`, step by step. The front end supplies how to ask."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dossier_core.claude import doubled_hooks, executable
from dossier_core.claude.harness import Capability, ClaudeCode, FileChange
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.search.meaning import installing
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


def init(
    ctx: Context,
    ask: Ask,
    *,
    offline: bool,
    vocabulary: Path | None,
    store_only: Sequence[str] = (),
) -> Result[Setup]:
    """`store_only` names the tools that never go outside the store."""
    claude = ClaudeCode()
    warnings = list(context_files.refresh(ctx).warnings)
    if vocabulary:
        tokens.install_vocabulary(vocabulary)

    program = _lasting_program(ask)
    warnings += program.warnings
    options = _store_options(ctx.store.home)
    plan = partial(claude.plan_install, program.data, options, store_only=store_only)
    applied = _apply_if_agreed(ctx, claude, plan, ask)
    if not offline:
        warnings += _offer_vocabulary(ask)
    warnings += applied.warnings

    capabilities = [*applied.data.capabilities, _token_capability()]
    if installing.is_ready():
        capabilities.append(Capability("search by meaning", available=True))
    return Result(applied.data._replace(capabilities=capabilities), warnings)


def uninstall(ctx: Context, ask: Ask) -> Result[Setup]:
    claude = ClaudeCode()
    return _apply_if_agreed(ctx, claude, claude.plan_uninstall, ask)


def wiring_findings() -> list[Finding]:
    """What `dossier doctor` has to say of Claude Code's config."""
    finding = partial(Finding, check="claude_code", subject="Claude Code")
    claude = ClaudeCode()
    try:
        capabilities = claude.capabilities()
        blanket_rules = claude.blanket_rules()
    except DossierError as error:
        return [finding(severity="error", message=error.message, advice="Then run `dossier init`.")]
    findings = []
    missing = [_label(capability) for capability in capabilities if not capability.available]
    if missing:
        message = "not set up: " + ", ".join(missing)
        findings.append(finding(severity="warning", message=message, advice="Run `dossier init`."))
    for rule in blanket_rules:
        message = f"the rule {rule} lets tools read and write outside the store without asking"
        advice = "Run `dossier init`, which replaces it."
        findings.append(finding(severity="warning", message=message, advice=advice))
    try:
        with explained():
            in_force = claude.settings_in_force(Path.cwd())
    except DossierError as error:
        advice = "Until then, this project's hooks cannot be checked."
        return [*findings, finding(severity="warning", message=error.message, advice=advice)]
    return findings + doubled_hooks.findings(in_force, claude.user_settings)


def _label(capability: Capability) -> str:
    if capability.note:
        return f"{capability.name} ({capability.note})"
    return capability.name


def _lasting_program(ask: Ask) -> Result[Path]:
    """The program to register. If this one may vanish, a copy is offered."""
    program = executable.current()
    version = executable.earlier_version(program)
    if version:
        return _renewed_copy(program, version, ask)
    if not executable.is_volatile(program):
        return Result(program)
    risk = f"{program} may not last."
    if ask([risk], f"Copy Dossier to {executable.stable_path()}?", False):
        return executable.install()
    advice = "`dossier install` makes a stable copy; then run init again."
    return Result(program, [Notice("setup", f"{risk} {advice}")])


def _renewed_copy(program: Path, version: str, ask: Ask) -> Result[Path]:
    """Upgrading a checkout leaves behind the copy that `install` made of it."""
    outdated = f"{program} is a copy of the earlier version {version}."
    if ask([outdated], "Replace it with this one?", True):
        return executable.install()
    return Result(program, [Notice("setup", f"{outdated} `dossier install` replaces it.")])


def _store_options(home: Path) -> list[str]:
    """What a command line needs to find this store."""
    if home == (Path.home() / ".dossier").resolve():
        return []
    return ["--home", str(home)]


def _apply_if_agreed(
    ctx: Context, claude: ClaudeCode, plan: Callable[[], list[FileChange]], ask: Ask
) -> Result[Setup]:
    changes = plan()
    warnings = []
    if changes:
        lines = ["Changes to Claude Code's config:"]
        lines += [f"  {change.path}: {change.summary}" for change in changes]
        if ask(lines, "Make these changes?", True):
            # Again: a running client may have written its config while the question was open.
            changes = plan()
        else:
            changes = []
            advice = "Pass -y to make the changes without being asked."
            warnings.append(Notice("setup", f"Claude Code's config was not changed. {advice}"))
    backups = claude.apply(changes)
    setup = Setup(
        store=ctx.store.home,
        changed=[change.path for change in changes],
        backups=backups,
        capabilities=claude.capabilities(),
    )
    return Result(setup, warnings)


def _offer_vocabulary(ask: Ask) -> list[Notice]:
    """Answers a warning if the download fails."""
    question = "Download tiktoken's vocabulary (1.7 MB, once) for exact token counts?"
    if tokens.vocabulary_path().exists() or not ask([], question, True):
        return []
    try:
        tokens.install_vocabulary(None)
    except DossierError as error:
        return [Notice("setup", error.message)]
    return []


def _token_capability() -> Capability:
    name = "exact token counts"
    if tokens.vocabulary_path().exists():
        return Capability(name, available=True)
    return Capability(name, available=False, note="estimates are shown with ~")
