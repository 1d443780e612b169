import re
import shlex

import click
import pytest

from dossier_core.store.config import Config
from dossier_tui.cli.root import root
from tests.reference import DOCS, PAGES

LINK = re.compile(r"\]\(([\w./-]+\.\w+)?(?:#([\w-]+))?\)")
FENCED = re.compile(r"^ *```.*?^ *```$", re.DOTALL | re.MULTILINE)
SHELL = re.compile(r"^ *```(?:sh|console)$.*?^ *```$", re.DOTALL | re.MULTILINE)
ALL_PAGES = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def command_lines(page):
    text = text_of(page)
    lines = re.findall(r"`dossier ([^`]+)`", text)
    for block in SHELL.findall(text):
        lines += re.findall(r"^[ $]*dossier (.+)$", block, re.MULTILINE)
    return lines


def unknown_words(line):
    """The subcommands and flags of a command line that Dossier does not have."""
    command = root
    unknown = []
    for word in shlex.split(line, comments=True):
        context = click.Context(command)
        if word.startswith("-") and word != "-":
            flags = [flag for option in command.get_params(context) for flag in option.opts]
            if word not in flags:
                unknown.append(word)
        elif isinstance(command, click.Group) and word.islower():
            command = command.get_command(context, word)
            if command is None:
                return [word]
    return unknown


@pytest.mark.parametrize("file", PAGES)
def test_the_generated_references_are_current(file):
    assert (DOCS / file).read_text(encoding="utf-8") == PAGES[file](), "run `make docs`"


def test_every_link_between_pages_leads_to_its_file_and_heading():
    links = [(page, *link) for page in ALL_PAGES for link in LINK.findall(text_of(page))]
    dead = []
    for page, file, anchor in links:
        target = page.parent / (file or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(f"{page.name}: {file}#{anchor}")
    assert links
    assert dead == []


def test_the_index_leads_to_every_page():
    linked = {file for file, _anchor in LINK.findall(text_of(DOCS / "README.md"))}
    assert {page.name for page in DOCS.glob("*.md")} - linked == {"README.md"}


def test_every_setting_is_described():
    described = re.findall(r"^\| `(\w+)` \|", text_of(DOCS / "settings.md"), re.MULTILINE)
    assert sorted(described) == sorted(Config._fields)


def test_the_commands_in_the_manual_and_their_flags_exist():
    lines = [line for page in ALL_PAGES for line in command_lines(page)]
    assert lines
    assert [line for line in lines if unknown_words(line)] == []
