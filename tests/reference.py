"""Generates the parts of docs/ that come from the code: `make docs`."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click

from dossier_core.mcp.cutting import CUT_MARK
from dossier_core.mcp.tools import TOOLS
from dossier_core.model.errors import Code
from dossier_core.model.notices import NoticeCode
from dossier_core.service.demo import build_demo
from dossier_tui.cli.root import root
from dossier_tui.keymap import screens_with_keys
from dossier_tui.keys import default_bindings, key_name
from tests.support import NOW, http_agent
from tests.tui.driver import running

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "Generated from the code by `make docs`."
SHARED_KEYS = {"Page": "Every screen", "TopicPage": "On a topic: dashboard, recall and brief"}
SHOTS = {
    "dashboard": ((150, 26), ["enter", "j"]),
    "brief": ((100, 30), [*"maya", "ctrl+o"]),
    "conflict": ((110, 24), ["enter", "slash", *"kafka", "enter", "x", "space", "right"]),
    "chain": ((110, 26), ["enter", "slash", *"public", "enter", "C"]),
}
DECISION = "Tell the nine largest accounts first"
LONGEST_BRIEF = 30  # items


def table(header, rows):
    rule = ["---"] * len(header)
    return "\n".join(table_row(cells) for cells in [header, rule, *rows])


def table_row(cells):
    escaped = [cell.replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"


def document(*parts):
    return "\n\n".join(parts) + "\n"


def screen_title(screen):
    if screen.__name__ in SHARED_KEYS:
        return SHARED_KEYS[screen.__name__]
    name = screen.__name__.removesuffix("Screen")
    return re.sub("(?<=.)([A-Z])", r" \1", name).capitalize()


def own_key_rows(screen):
    inherited = default_bindings(screen.__base__)
    return [
        (f"`{key_name(binding.key, every=True)}`", binding.tooltip, f"`{binding_id}`")
        for binding_id, binding in default_bindings(screen).items()
        if binding_id not in inherited
    ]


def keys():
    def shared_first(screen):
        return screen.__name__ not in SHARED_KEYS, screen.__name__

    rules = (
        "Arrows and `j` `k` move. On the lead selector and in search, letters are typed. "
        "The id is what you [remap a key](settings.md#change-the-keys) by."
    )
    parts = ["# Keys", f"{NOTE} {rules}"]
    for screen in sorted(screens_with_keys(), key=shared_first):
        rows = own_key_rows(screen)
        if rows:
            parts += [f"## {screen_title(screen)}", table(("Key", "Does", "Id"), rows)]
    return document(*parts)


def option_lines(command, context):
    for parameter in command.params:
        if not isinstance(parameter, click.Option) or parameter.name in ("home", "as_json"):
            continue
        record = parameter.get_help_record(context)
        if record:
            flag, text = record
            yield f"`{flag}` {text}".strip()


def command_rows(group, context, prefix=""):
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from command_rows(command, context, f"{prefix}{name} ")
            continue
        own_context = click.Context(command)
        _options, *arguments = command.collect_usage_pieces(own_context)
        usage = " ".join([f"{prefix}{name}", *arguments])
        help_lines = [command.get_short_help_str(200), *option_lines(command, own_context)]
        yield f"`{usage}`", "<br>".join(help_lines)


def commands():
    rules = (
        "`DOSSIER` is a slug or an id. `--home` names the store. A command that reports takes "
        "`--json`: `ls`, `show`, `recall` and `search` then print the data alone, the others the "
        "[envelope](mcp.md). A file may be `-`. "
        "The exit code is 0 on success, 1 on failure and 2 on bad usage; messages go to stderr."
    )
    rows = command_rows(root, click.Context(root))
    return document("# Commands", f"{NOTE} {rules}", table(("`dossier …`", "Does"), rows))


def code_list(names):
    return ", ".join(f"`{name}`" for name in names)


def tools():
    rules = (
        "A reply is one text block of JSON: "
        '`{"ok", "data", "warnings", "warning_codes", "next_actions"}`. '
        'A failure sets `isError` and adds `"error": {"code", "message", "details"}`. '
        "An unknown argument is refused. "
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
    codes = code_list(get_args(Code))
    warnings = (
        "## Warnings\n\n"
        "`warning_codes[i]` is the code of `warnings[i]`. Branch on the code: the words may "
        "change. `more` marks a page or a part, and `cut` a value that was shortened. When "
        "`warnings` is itself cut, `warning_codes` is cut at the same place, and `dossier_more` "
        "has the rest of each. An open app of an earlier release replies without `warning_codes`."
        f"\n\nCodes: {code_list(get_args(NoticeCode))}."
    )
    rows = [
        (f"`{tool.name}`", code_list(tool.arguments.model_fields), tool.description)
        for tool in TOOLS.values()
    ]
    listed = table(("Tool", "Arguments", "Does"), rows)
    opening = [f"{NOTE} {rules}", f"Codes: {codes}."]
    return document("# MCP tools", *opening, listed, warnings, *long_replies)


PAGES = {"keys.md": keys, "cli.md": commands, "mcp.md": tools}


@asynccontextmanager
async def sample_app(home, size):
    """The app with an agent connected, as it is in use."""
    async with running(home, size, sample=True, serve=True) as ui:
        await ui.sees("● MCP")
        async with http_agent(home) as agent:
            await agent("recall", id="usage-based-pricing")
        yield ui


def photograph(ui, name):
    picture = ui.app.export_screenshot(simplify=True)
    # Some viewers otherwise collapse the spaces that line the columns up.
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (DOCS / "images" / f"{name}.svg").write_text(picture, encoding="utf-8")


async def move_to_topic(ui, slug):
    """In a brief, whose order is not this file's to know."""
    for _ in range(LONGEST_BRIEF):
        item = ui.app.screen.item
        if item.kind == "topic" and item.slug == slug:
            return
        await ui.press("j")
    raise AssertionError(f"the brief has no topic {slug}")


async def one_on_one(ui):
    """Goes through one meeting, and names each of the README's frames when it is on screen."""
    await ui.sees("Maya Lindqvist")
    await ui.press("down", "down", "down")
    yield "loop-pick"

    await ui.press("ctrl+o")
    await ui.sees("You owe")
    yield "loop-brief"

    await ui.press("space")
    await move_to_topic(ui, "usage-based-pricing")
    await ui.press("d", "tab")
    await ui.type(DECISION)
    await ui.sees("Decision · Usage-based pricing", DECISION)
    yield "loop-decide"

    await ui.press("enter", "M")
    await ui.sees("Who does what", DECISION)
    yield "loop-recap"


async def screenshots(scratch):
    home = scratch / "store"
    build_demo(home, scratch / "cache", NOW)
    (DOCS / "images").mkdir(exist_ok=True)
    for name, (size, presses) in SHOTS.items():
        async with sample_app(home, size) as ui:
            await ui.press(*presses)
            photograph(ui, name)

    # Last, since the meeting changes the store.
    async with sample_app(home, (80, 24)) as ui:
        async for name in one_on_one(ui):
            photograph(ui, name)


if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
    with TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, TZ="UTC")
        time.tzset()
        asyncio.run(screenshots(Path(folder)))
