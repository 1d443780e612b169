"""The top-level command. A command's module is imported only when it runs."""

from importlib import import_module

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
        "editing": ("save", "status", "lead", "next", "rename", "questions", "priority", "archive"),
        "conflicts": ("conflicts", "resolve", "merge"),
    },
    "History": {"history": ("history", "diff", "restore")},
    "People": {"meetings": ("brief", "met", "rename-lead", "delegate")},
    "Engineering": {"plan": ("plan",), "chain": ("chain",)},
    "Claude Code": {
        "setup": ("init", "install", "uninstall", "context", "hook"),
        "sessions": ("active", "switch"),
        "mcp": ("mcp",),
    },
}
_MODULES = {
    name: module
    for modules in SECTIONS.values()
    for module, names in modules.items()
    for name in names
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"dossier_tui.cli.{_MODULES[cmd_name]}")).values()
        return next(
            found
            for found in members
            if isinstance(found, click.Command) and found.name == cmd_name
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in SECTIONS.items():
            commands = [self.get_command(ctx, name) for names in modules.values() for name in names]
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name:<10}", c.get_short_help_str(64)) for c in commands if c]
                )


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
        from dossier_tui.cli.app import tui

        ctx.invoke(tui)
