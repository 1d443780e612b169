"""Commands with their flags, tools with their arguments, and the fields of their JSON."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import click

from dossier_core.mcp.tools import TOOLS
from dossier_tui.cli.root import root

PROJECT = Path(__file__).parents[2]


def offered(replies):
    """The names that each command, tool and JSON object has today."""
    names = dict(_commands(root, "dossier"))
    for tool in TOOLS.values():
        names[f"tool {tool.name}"] = set(tool.arguments.model_fields)
    for label, reply in replies:
        for path, fields in _objects(reply, "$"):
            names.setdefault(f"json {label} {path}", set()).update(fields)
    return names


def _commands(command, name):
    spellings = set()
    for parameter in command.params:
        spellings.update(parameter.opts, parameter.secondary_opts)
    yield f"command {name}", {spelling for spelling in spellings if spelling.startswith("-")}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from _commands(command.get_command(context, inner), f"{name} {inner}")


def _objects(value, path):
    """Each object within a JSON value: its path, such as `$.data[].sources`, and its fields."""
    if isinstance(value, list):
        for item in value:
            yield from _objects(item, f"{path}[]")
    elif isinstance(value, dict) and value:
        yield path, {quote(field) for field in value}  # the record separates them by spaces
        for field, item in value.items():
            yield from _objects(item, f"{path}.{quote(field)}")


def without_json(names):
    """The commands with `--json` and the tools for which `names` has no reply."""
    missing = []
    for owner, members in names.items():
        kind, _, name = owner.partition(" ")
        answers_json = kind == "tool" or (kind == "command" and "--json" in members)
        if answers_json and not any(other.startswith(f"json {name} ") for other in names):
            missing.append(name)
    return missing


def sample_replies():
    """Take the tour in a process of its own, which sees only a scratch home and git."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        programs = scratch / "bin"
        programs.mkdir()
        (programs / "git").symlink_to(shutil.which("git"))
        environment = {
            "HOME": str(scratch),
            "PATH": str(programs),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "TZ": "UTC",
            "LANG": "C.UTF-8",
        }
        done = subprocess.run(
            [sys.executable, "-m", "tests.released.tour"],
            env=environment,
            cwd=PROJECT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
