"""The top-level command. A command's module is imported only when it runs."""

from importlib import import_module
from itertools import chain

import click

from dossier_core import __version__
from dossier_tui.cli.arguments import home_option

# Help headings, and under each the modules with their commands.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "App": {
        "app": ("tui", "demo", "version"),
        "doctor": ("doctor",),
        "completion": ("completion",),
    },
    "Read": {"reading": ("ls", "path"), "showing": ("show", "recall")},
    "Sources": {"archive": ("search", "artifact", "link")},
    "Write": {
        "creating": ("promote", "import"),
        "editing": (
            "save",
            "status",
            "lead",
            "next",
            "rename",
            "questions",
            "priority",
            "tag",
            "archive",
        ),
        "snooze": ("snooze",),
        "conflicts": ("conflicts", "resolve", "merge"),
    },
    "History": {"history": ("history", "diff", "restore"), "redact": ("redact",)},
    "People": {
        "meetings": ("brief", "met", "rename-lead"),
        "ask": ("ask",),
        "person": ("person",),
        "note": ("note", "inbox", "private"),
    },
    "Reports": {"week": ("today", "digest"), "export": ("export",), "delegation": ("delegate",)},
    "Sync": {"sync": ("sync",), "share": ("share",)},
    "Engineering": {"plan": ("plan",), "chain": ("chain",)},
    "Claude Code": {
        "setup": ("init", "install", "uninstall", "context", "hook"),
        "work": ("work",),
        "sessions": ("active", "switch"),
        "mcp": ("mcp",),
    },
}


def _modules_by_command() -> dict[str, str]:
    modules: dict[str, str] = {}
    for section in SECTIONS.values():
        for module, names in section.items():
            modules |= dict.fromkeys(names, f"dossier_tui.cli.{module}")
    return modules


_MODULES = _modules_by_command()


def _load_command(name: str) -> click.Command:
    module = import_module(_MODULES[name])
    for member in vars(module).values():
        if isinstance(member, click.Command) and member.name == name:
            return member
    raise LookupError(f"{module.__name__} has no command {name}")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return _load_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, section in SECTIONS.items():
            rows = []
            for name in chain.from_iterable(section.values()):
                summary = _load_command(name).get_short_help_str(limit=64)
                rows.append((name.ljust(10), summary))
            with formatter.section(heading):
                formatter.write_dl(rows)


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@home_option
@click.version_option(__version__, message="dossier %(version)s")
@click.pass_context
def root(ctx: click.Context) -> None:
    """Durable memory for work done with Claude Code. With no command, opens the app."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(_load_command("tui"))
