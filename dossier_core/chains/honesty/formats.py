"""Which reader a file gets. One that is of no format here, or is malformed, says nothing."""

import csv
import io
import re
import tomllib
from contextlib import suppress
from pathlib import PurePosixPath

import yaml
from markdown_it import MarkdownIt

from dossier_core.chains.honesty import markup, scripts
from dossier_core.chains.honesty.passages import Page

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_OF_TOOLS = re.compile(r"package(-lock)?\.json|[jt]sconfig.*|licen[cs]e.*|.*\.(test|spec|min)\..*")


def read(path: str, text: str) -> Page:
    page = Page()
    file = PurePosixPath(path.lower())
    if _OF_TOOLS.fullmatch(file.name):
        return page
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, csv.Error, RecursionError):
        _read_into(page, file, text)
    return page


def _read_into(page: Page, file: PurePosixPath, text: str) -> None:
    match file.suffix:
        case ".html" | ".htm" | ".njk" | ".liquid" | ".hbs" | ".ejs" | ".php":
            markup.read_html(page, text)
        case ".md" | ".markdown" | ".mdx" | ".txt":
            body = _FRONT_MATTER.sub("", text)
            markup.read_html(page, MarkdownIt().enable("table").render(body))
            for front_matter in _FRONT_MATTER.findall(text):
                _read_yaml(page, file.parent.name, front_matter)
        case ".js" | ".mjs" | ".ts" | ".jsx" | ".tsx" | ".vue" | ".svelte" | ".astro":
            markup.read_component(page, text)
        case ".css" | ".scss":
            markup.read_styles(page, text)
        case ".json":
            scripts.read(page, text, name=file.stem)
        case ".yaml" | ".yml":
            _read_yaml(page, file.stem, text)
        case ".toml":
            _read_data(page, (file.stem,), tomllib.loads(text), seen=set())
        case ".csv":
            _read_data(page, (file.stem,), list(csv.DictReader(io.StringIO(text))), seen=set())


def _read_yaml(page: Page, name: str, text: str) -> None:
    documents = list(yaml.load_all(text, Loader=yaml.BaseLoader))  # every value stays a string
    _read_data(page, (name,), documents, seen=set())


def _read_data(page: Page, keys: tuple[str, ...], value: object, seen: set[int]) -> None:
    if isinstance(value, str):
        page.add_value(keys, value)
    if id(value) in seen:  # YAML's aliases can repeat a list, or put it inside itself
        return
    seen.add(id(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            _read_data(page, (*keys, str(key)), inner, seen)
    elif isinstance(value, list):
        for inner in value:
            _read_data(page, keys, inner, seen)
