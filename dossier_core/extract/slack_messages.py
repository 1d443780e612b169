"""What one Slack message says, with names in place of ids."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dossier_core.model.text import one_line

_REFERENCE = re.compile(r"<([^<>|\s][^<>|\n]*)(?:\|([^<>]*))?>")
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_ADDED_BOT = re.compile(r"/services/(B\w+)\|([^<>]+)>")
_RUNS_OF_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_WITHIN_A_BLOCK = ("title", "text", "fields", "elements", "rows")


class Record:
    """A JSON object in which any field may be missing, null or of another type."""

    def __init__(self, value: object) -> None:
        self._fields: Mapping[str, object] = {}
        if isinstance(value, dict):
            self._fields = value

    def __bool__(self) -> bool:
        return bool(self._fields)

    def text(self, *keys: str) -> str:
        """The first of these that has any."""
        for key in keys:
            value = self._fields.get(key)
            if isinstance(value, str | int | float) and value != "":
                return str(value)
        return ""

    def record(self, key: str) -> "Record":
        return Record(self._fields.get(key))

    def records(self, key: str) -> list["Record"]:
        return list(records_in(self._fields.get(key)))

    def texts(self, key: str) -> list[str]:
        value = self._fields.get(key)
        if not isinstance(value, list):
            return []
        return [item for item in value if isinstance(item, str)]


def records_in(value: object) -> Iterator[Record]:
    if isinstance(value, dict):
        yield Record(value)
    elif isinstance(value, list):
        for item in value:
            yield from records_in(item)


def name_of(user: Record) -> str:
    in_profile = user.record("profile").text("real_name", "display_name")
    return one_line(user.text("real_name") or in_profile or user.text("display_name", "name"))


class Names(NamedTuple):
    """Of people, bots and channels, by id."""

    known: dict[str, str]

    def of(self, slack_id: str) -> str:
        return self.known.get(slack_id) or slack_id

    def learn_from(self, message: Record) -> None:
        """Bots, and guests from other workspaces, are named only in messages."""
        for bot_id, name in _ADDED_BOT.findall(message.text("text")):
            self.known.setdefault(bot_id, one_line(name))
        for id_key, profile_key in (("user", "user_profile"), ("bot_id", "bot_profile")):
            slack_id = message.text(id_key)
            name = name_of(message.record(profile_key))
            if slack_id and name:
                self.known.setdefault(slack_id, name)

    def author(self, message: Record) -> str:
        user = message.text("user") or message.record("comment").text("user")
        name = self.known.get(user) or message.text("username") or user
        return one_line(name or self.of(message.text("bot_id")) or "Someone")

    def resolved(self, text: str) -> str:
        plain = _REFERENCE.sub(self._reference, text)
        return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    def _reference(self, match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        sign, rest = target[0], target[1:]
        if sign in "@#":
            return sign + (self.known.get(rest) or label or rest)
        if sign == "!":
            return label or f"@{rest}"
        if not _ADDRESS.match(target):
            return match[0]
        if not label:
            return target.removeprefix("mailto:")
        if label in (target, target.partition(":")[2].removeprefix("//")):
            return label
        return f"{label} ({target})"


def said_in(message: Record, names: Names) -> list[str]:
    """Its lines: the text, then what is attached, then the reactions."""
    text = message.text("text")
    parts = [text]
    for block in message.records("blocks"):
        # A person's blocks repeat the text. An app's text may only be a summary of its blocks.
        if not text or block.text("type") != "rich_text":
            parts.extend(part for part in _block(block) if part not in text)
    for attachment in message.records("attachments"):
        parts.append(_attachment(attachment))
    for file in message.records("files") + message.records("file"):
        parts.append(_file(file))
    reactions = [_reaction(reaction, names) for reaction in message.records("reactions")]
    if reactions:
        parts.append(f"[reactions] {'; '.join(reactions)}")
    lines = names.resolved("\n".join(parts)).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def _block(block: Record) -> Iterator[str]:
    if block.text("type") in _RUNS_OF_TEXT:
        yield "".join(_inline(element) for element in block.records("elements"))
        return
    yield block.text("text", "alt_text")
    for key in _WITHIN_A_BLOCK:
        for inner in block.records(key):
            yield from _block(inner)


def _inline(element: Record) -> str:
    match element.text("type"):
        case "user":
            return f"<@{element.text('user_id')}>"
        case "channel":
            return f"<#{element.text('channel_id')}>"
        case "broadcast":
            return f"@{element.text('range')}"
        case "emoji":
            return f":{element.text('name')}:"
        case "link":
            return f"<{element.text('url')}|{element.text('text')}>"
    return element.text("text", "fallback")


def _attachment(attachment: Record) -> str:
    parts = [attachment.text(key) for key in ("pretext", "author_name", "title", "text")]
    for field in attachment.records("fields"):
        parts.append(": ".join(filter(None, [field.text("title"), field.text("value")])))
    for block in attachment.records("blocks"):
        parts.extend(_block(block))
    text = "\n".join(filter(None, parts)) or attachment.text("fallback", "from_url", "image_url")
    if not text:
        return ""
    return f"[attachment] {text}"


def _file(file: Record) -> str:
    """Without its address, which in an export carries a token that opens every file."""
    names = dict.fromkeys(filter(None, [file.text("name"), file.text("title")]))
    name = ", ".join(names) or "no longer available"
    return f"[file: {one_line(name)}]\n{file.text('plain_text', 'preview')}"


def _reaction(reaction: Record, names: Names) -> str:
    people = ", ".join(names.of(user) for user in reaction.texts("users"))
    return f":{reaction.text('name')}: {people}".rstrip()
