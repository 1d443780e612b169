"""Generates the parts of docs/ that come from the code: `make docs`."""

import asyncio
import os
import pkgutil
import re
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from dossier_core.mcp.cutting import CUT_MARK
from dossier_core.mcp.tools import TOOLS
from dossier_core.service.demo import build_demo
from dossier_tui import screens
from dossier_tui.cli.root import root
from dossier_tui.keys import declared, key_name
from dossier_tui.screens.page import Page
from dossier_tui.screens.topic_page import TopicPage
from tests.support import NOW, http_agent
from tests.tui.driver import running

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "Generated from the code by `make docs`."
SHOTS = {
    "dashboard": ((150, 26), ["enter", "j"]),
    "brief": ((100, 30), [*"maya", "ctrl+o"]),
    "conflict": ((110, 24), ["enter", "slash", *"kafka", "enter", "x", "space", "right"]),
    "chain": ((110, 26), ["enter", "slash", *"public", "enter", "C"]),
}


def table(header, rows):
    cells = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells
    )


def keys():
    modules = [
        import_module(f"{screens.__name__}.{found.name}")
        for found in pkgutil.iter_modules(screens.__path__)
    ]
    pages = {
        v: None
        for m in modules
        for v in vars(m).values()
        if isinstance(v, type) and issubclass(v, Page)
    }
    titles = {Page: "Every screen", TopicPage: "On a topic: dashboard, recall and brief"}
    parts = [
        "# Keys",
        f"{NOTE} Arrows and `j` `k` move. On the lead selector and in search, letters are typed.",
    ]
    for page in sorted(pages, key=lambda page: (page not in titles, page.__name__)):
        inherited = [binding.id for binding in declared(page.__base__)]
        rows = [
            (f"`{key_name(b.key, every=True)}`", b.tooltip)
            for b in declared(page)
            if b.id not in inherited
        ]
        title = (
            titles.get(page)
            or re.sub("(?<=.)([A-Z])", r" \1", page.__name__.removesuffix("Screen")).capitalize()
        )
        parts += [f"## {title}", table(("Key", "Does"), rows)] * bool(rows)
    return "\n\n".join(parts) + "\n"


def command_rows(group, context, prefix=""):
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from command_rows(command, context, f"{prefix}{name} ")
            continue
        own = click.Context(command)
        options = [
            record
            for p in command.params
            if isinstance(p, click.Option)
            and p.name not in ("home", "as_json")
            and (record := p.get_help_record(own))
        ]
        usage = " ".join([f"{prefix}{name}", *command.collect_usage_pieces(own)[1:]])
        yield (
            f"`{usage}`",
            "<br>".join(
                [
                    command.get_short_help_str(200),
                    *(f"`{flag}` {text}".strip() for flag, text in options),
                ]
            ),
        )


def commands():
    rules = (
        "`DOSSIER` is a slug or an id. `--home` names the store. A command that reports takes `--json`: `ls`, `show`, "
        "`recall` and `search` then print the data alone, the others the [envelope](mcp.md). A file may be `-`. "
        "The exit code is 0 on success, 1 on failure and 2 on bad usage; messages go to stderr."
    )
    return (
        "\n\n".join(
            [
                "# Commands",
                f"{NOTE} {rules}",
                table(("`dossier …`", "Does"), command_rows(root, click.Context(root))),
            ]
        )
        + "\n"
    )


def tools():
    rules = (
        'A reply is one text block of JSON: `{"ok", "data", "warnings", "next_actions"}`. A failure sets `isError` '
        'and adds `"error": {"code", "message", "details"}`. An unknown argument is refused. '
        "A list or an object may also be sent as a string of JSON."
    )
    limits = (
        "## Long replies\n\n"
        "With default arguments a reply has at most 40,000 characters, apart from a page of a "
        "state; a failure has 9,500. Raising `limit` allows 150,000. Commands' `--json` is whole."
    )
    ways_on = [
        ("A state, a brief", "`page`. A brief's pages end between topics"),
        ("Dossiers, sources, conflicts, a timeline", "`offset`"),
        ("A source's text", "`lines`"),
        ("Anything else, warnings and failures too", "`dossier_more`, for a day"),
    ]
    cuts = (
        "The reply says which to use. Where `dossier_more` has the rest, every field is still "
        "there, a warning names each one that was cut, and a cut text ends with "
        f"`{CUT_MARK.strip()}`. The rest is kept under `.run/remainders/`."
    )
    long_replies = [limits, table(("What is long", "The rest comes with"), ways_on), cuts]
    codes = ", ".join(
        f"`{code}`" for code in import_module("dossier_core.model.errors").Code.__args__
    )
    rows = [
        (f"`{t.name}`", ", ".join(f"`{name}`" for name in t.arguments.model_fields), t.description)
        for t in TOOLS.values()
    ]
    listed = table(("Tool", "Arguments", "Does"), rows)
    parts = ["# MCP tools", f"{NOTE} {rules}", f"Codes: {codes}.", listed, *long_replies]
    return "\n\n".join(parts) + "\n"


PAGES = {"keys.md": keys, "cli.md": commands, "mcp.md": tools}


async def screenshots(scratch):
    build_demo(home := scratch / "store", scratch / "cache", NOW)
    (DOCS / "images").mkdir(exist_ok=True)
    for name, (size, presses) in SHOTS.items():
        async with running(home, size, sample=True, serve=True) as ui:
            await ui.sees("● MCP")
            async with http_agent(home) as agent:
                await agent("recall", id="usage-based-pricing")
            await ui.press(*presses)
            (DOCS / "images" / f"{name}.svg").write_text(
                ui.app.export_screenshot(simplify=True), encoding="utf-8"
            )


if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
    with TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, TZ="UTC")
        time.tzset()
        asyncio.run(screenshots(Path(folder)))
