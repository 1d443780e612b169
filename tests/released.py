"""What releases have offered and must go on offering. `make released` adds today's to the record."""

import inspect
import pkgutil
from functools import reduce
from importlib import import_module

import click

import dossier_core
import dossier_tui
from dossier_core.mcp.tools import TOOLS
from dossier_tui.cli.root import root
from tests.support import DATA

RECORD = DATA / "released.txt"


def commands(command=root, name="dossier"):
    yield (
        f"command {name}",
        {flag for p in command.params for flag in p.opts if flag.startswith("-")},
    )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(command.get_command(context, inner), f"{name} {inner}")


def code():
    """Public functions and classes. A NamedTuple's fields are also those of its JSON; `on_` methods are Textual's."""
    for package in (dossier_core, dossier_tui):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if found.name.endswith("__main__"):
                continue
            own = {
                name: value
                for name, value in vars(import_module(found.name)).items()
                if name[0] != "_"
                and callable(value)
                and getattr(value, "__module__", "") == found.name
            }
            yield f"python {found.name}", set(own)
            for name, value in own.items():
                if inspect.isclass(value):
                    written = set(getattr(value, "_fields", ()))
                    written |= {
                        key for key, member in vars(value).items() if inspect.isfunction(member)
                    }
                    yield (
                        f"python {found.name} {name}",
                        {key for key in written if not key.startswith(("_", "on_"))},
                    )


def offered():
    tools = {f"tool {tool.name}": set(tool.arguments.model_fields) for tool in TOOLS.values()}
    return dict(commands()) | tools | {owner: names for owner, names in code() if names}


def recorded():
    rows = (line.partition(":") for line in RECORD.read_text().splitlines())
    return {owner: set(names.split()) for owner, _, names in rows}


def withdrawn():
    """A name that has moved still counts while it can be imported from where it was."""
    now = offered()
    for owner, names in recorded().items():
        kind, *path = owner.split()
        if kind == "python":
            holder = reduce(getattr, path[1:], import_module(path[0]))
            yield from (f"{owner} {name}" for name in names if not hasattr(holder, name))
        else:
            yield from (f"{owner} {name}" for name in names - now[owner])


if __name__ == "__main__":
    before, now = recorded(), offered()
    both = {
        owner: before.get(owner, set()) | now.get(owner, set()) for owner in sorted(before | now)
    }
    RECORD.write_text(
        "".join(f"{' '.join([f'{owner}:', *sorted(names)])}\n" for owner, names in both.items())
    )
