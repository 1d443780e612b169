"""A note's text as a topic: its name, fields, other properties and body."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields, Value, chooses_default_priority
from dossier_core.model.notices import Notice
from dossier_core.model.proposal import State
from dossier_core.model.text import lines, one_line
from dossier_core.service.importing import properties, spellings
from dossier_core.service.importing.properties import Property, made
from dossier_core.service.importing.spellings import squeezed
from dossier_core.store.document import PRIORITY_CHOSEN
from dossier_core.store.yamltext import Node, Verbatim, text_of

# Keys that mean something of their own in a `dossier.md`.
_RESERVED = {
    *Fields._fields,
    *("id", "slug", "created_at", "updated_at", "last_touched_at"),
    *("merged_into", "token_target", "priority", "imported_as"),
}
# As Notion, Logseq and Dataview write them, and people: `Status: Done`, `- **Owner**:: Ann`.
_INLINE = re.compile(r"(?:[-*] )?(?P<key>[^\s:#>`|][^:]{0,40})::?\**(?:[ \t]+(?P<value>\S.*))?")
_TAG = r"#(?!\d+\b)[^\s#!-,.:-@\[-^`{-~]+"  # no ASCII punctuation but `-`, `/` and `_`
_ONLY_TAGS = re.compile(rf"{_TAG}(?:,? +{_TAG})*")
_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.S | re.M)
_INLINE_FIELDS = ("status", "lead", "due_date", "priority")
_CHECKBOX = re.compile(r"\[(?P<mark>.)\] +")


class Note(NamedTuple):
    state: State
    properties: dict[str, Property]  # those that no field stands for
    warnings: Sequence[Notice] = ()


def read(text: str, file_name: str, folders: Sequence[str], today: date) -> Note:
    header = properties.split(text)
    rest = dict(header.properties)
    values, about_values = _take_fields(rest, today)
    inline, about_inline = _inline_fields(header.body, today, known=values)
    values = inline | values
    body = _take_sections(header.body, values)
    stem = one_line(PurePath(file_name).stem)
    name = values.get("name") or _opening_title(body) or stem or file_name
    fields = Fields(name="").updated({**values, "name": name})
    tags = [*_take_list(rest, spellings.TAGS, spellings.tags), *_inline_tags(body)]
    tags += spellings.folder_tags(folders)
    aliases = _take_list(rest, spellings.ALIASES, spellings.aliases)
    kept = {each.key: each for each in map(_out_of_the_way, rest.values())}
    for key, items in (("tags", tags), ("aliases", aliases)):
        if items:
            kept[key] = made(key, _each_once(items))
    if chooses_default_priority(values, fields):
        kept[PRIORITY_CHOSEN] = made(PRIORITY_CHOSEN, Verbatim("true"))
    if stem != name:
        kept["imported_as"] = made("imported_as", stem)
    warnings = [*header.warnings, *about_values, *about_inline]
    return Note(State(fields=fields, body=body), kept, warnings)


def _each_once(items: Sequence[str]) -> list[Node]:
    first_spellings: dict[str, Node] = {}
    for item in items:
        first_spellings.setdefault(item.casefold(), item)
    return list(first_spellings.values())


def _spelled(rest: dict[str, Property], keys: Sequence[str]) -> list[Property]:
    found = [each for each in rest.values() if squeezed(each.key) in keys]
    return sorted(found, key=lambda each: keys.index(squeezed(each.key)))


def _take_fields(rest: dict[str, Property], today: date) -> tuple[dict[str, Value], list[Notice]]:
    """A property is taken out of `rest` only if a field says all that it does."""
    values: dict[str, Value] = {}
    warnings = []
    for field, keys in spellings.KEYS.items():
        for each in _spelled(rest, keys):
            if not text_of(each.value):
                del rest[each.key]
                continue
            if field in values or properties.is_placeholder(each.value):
                continue
            if each.key in spellings.FLAGS:
                if spellings.is_ticked(each.value):
                    values[field] = spellings.FLAGS[each.key]
                continue
            try:
                values = {**spellings.read(field, each.value, today), **values}
            except DossierError as error:
                kept_as = _out_of_the_way(each).key
                warnings.append(Notice("left_out", f"{error.message} It is kept as {kept_as}."))
                continue
            if field == "due_date" and not re.search(r"\d{4}", text_of(each.value)):
                message = f'Due "{text_of(each.value)}" is read from today, as {values[field]}.'
                warnings.append(Notice("stored_value", message))
            if field != "lead" or _is_only_a_name(each.value):
                del rest[each.key]
    return values, warnings


def _is_only_a_name(value: Node) -> bool:
    items = value if isinstance(value, list) else [value]
    has_details = any(isinstance(item, dict) for item in items)
    return len(spellings.people(value)) < 2 and not has_details


def _take_list(
    rest: dict[str, Property], keys: Sequence[str], items_of: Callable[[Node], Sequence[str]]
) -> list[str]:
    items: list[str] = []
    for each in _spelled(rest, keys):
        del rest[each.key]
        items += items_of(each.value)
    return items


def _out_of_the_way(each: Property) -> Property:
    if each.key not in _RESERVED:
        return each
    key = f"original_{each.key}"
    _, _, value_as_spelled = each.text.partition(":")
    return Property(key=key, value=each.value, text=f"{key}:{value_as_spelled}")


def _opening_title(body: str) -> str:
    """Only a first-level heading: `## Notes` opens every daily note."""
    opening = sections.headings(lines(body.lstrip())[:2])
    if not opening or opening[0].line or opening[0].level != 1:
        return ""
    if properties.is_placeholder(opening[0].title):
        return ""
    return one_line(spellings.unlinked(opening[0].title))


def _opening_pairs(body: str) -> Iterator[tuple[str, str]]:
    for row in body.split("\n"):
        if not row.strip() or row.startswith("# ") or _ONLY_TAGS.fullmatch(row.strip()):
            continue
        pair = _INLINE.fullmatch(row.strip())
        if not pair:
            return
        if pair["value"]:
            yield squeezed(pair["key"]), pair["value"]
        elif not _is_known_key(squeezed(pair["key"])):
            return  # such as "Other projects:", before lines that are about those


def _is_known_key(key: str) -> bool:
    return key in spellings.TAGS or any(key in spellings.KEYS[field] for field in _INLINE_FIELDS)


def _inline_fields(
    body: str, today: date, known: Collection[str]
) -> tuple[dict[str, Value], list[Notice]]:
    """These lines stay in the body, so one that is not understood loses nothing."""
    values: dict[str, Value] = {}
    misread: dict[str, Notice] = {}
    for key, value in _opening_pairs(body):
        for field in _INLINE_FIELDS:
            if key not in spellings.KEYS[field] or key in spellings.FLAGS:
                continue
            try:
                values = {**spellings.read(field, value, today), **values}
            except DossierError as error:
                if not properties.is_placeholder(value):
                    misread[field] = Notice("left_out", f"{error.message} It stays in the text.")
    settled = {*known, *values}
    if "importance" in settled:
        settled.add("priority")
    return values, [notice for field, notice in misread.items() if field not in settled]


def _inline_tags(body: str) -> Iterator[str]:
    """Within a sentence, `#launch` is as often a channel or a colour."""
    for key, value in _opening_pairs(body):
        if key in spellings.TAGS:
            yield from spellings.tags(value)
    for row in _FENCED.sub("", body).split("\n"):
        if _ONLY_TAGS.fullmatch(row.rstrip()):
            yield from spellings.tags(row)


def _take_sections(body: str, values: dict[str, Value]) -> str:
    """Read questions and the next action into `values`. A section that they hold whole goes."""
    remaining = []
    for section in sections.split(body):
        key = squeezed(section.heading)
        is_held = False
        if key in spellings.KEYS["open_questions"]:
            items = _open_items(section)
            values["open_questions"] = tuple(
                dict.fromkeys((*values.get("open_questions", ()), *items))
            )
            is_held = _is_plain(section)
        elif key in spellings.KEYS["next_action"] and "next_action" not in values:
            items = _open_items(section)
            values["next_action"] = next(iter(items), "")
            is_held = _is_plain(section) and len(items) == 1
        if not is_held or section.level == 1:
            remaining.append(section.text)
    return "".join(remaining)


def _open_items(section: sections.Section) -> list[str]:
    items = []
    for entry in sections.entries(section.content):
        text = one_line(sections.unbulleted(entry))
        box = _CHECKBOX.match(text)
        if text.startswith(("<!--", "```", "---", "|")) or (box and box["mark"] != " "):
            continue
        items.append(text.removeprefix("[ ] "))
    return items


def _is_plain(section: sections.Section) -> bool:
    """Whether each of its lines is an item, with no checkbox, which may be an ask."""
    rows = [row for row in lines(section.content) if row.strip()]
    has_more = "[ ]" in section.content or "[src:" in section.content or "[[" in section.content
    return len(rows) == len(_open_items(section)) and not has_more
