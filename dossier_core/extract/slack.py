"""A Slack export as one text: each conversation in order, with replies under what they answer."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dossier_core.extract import Extracted, slack_files, unreadable
from dossier_core.extract.slack_messages import Names, Record, name_of, records_in, said_in
from dossier_core.model.notices import Notice
from dossier_core.model.text import count, first_few, one_line

_PEOPLE = ("users.json", "org_users.json")
_CHANNELS = "channels.json"
_PRIVATE_CHANNELS = "groups.json"
_DIRECT = ("dms.json", "mpims.json")
_INTEGRATIONS = "integration_logs.json"
_LISTS = (*_PEOPLE, _CHANNELS, _PRIVATE_CHANNELS, *_DIRECT, _INTEGRATIONS)
_MOST_NAMED = 5  # files in one warning


class _Message(NamedTuple):
    at: datetime
    stamp: str  # Slack's id for it
    thread: str  # the stamp of the message that it answers
    record: Record


class _Export:
    def __init__(self, members: slack_files.Members) -> None:
        self._members = members
        self.damaged: list[PurePosixPath] = []
        self.unread = set(members)
        self.names = Names({"USLACKBOT": "Slackbot"})
        self._headings: dict[str, list[str]] = {}  # by a conversation's folder
        for list_name in _LISTS:
            for file in members:
                if file.name == list_name:
                    self._read_list(file)

    def _records(self, file: PurePosixPath) -> list[Record]:
        self.unread.discard(file)
        try:
            return list(records_in(json.loads(self._members[file].read(), strict=False)))
        except (ValueError, RecursionError):
            self.damaged.append(file)
            return []

    def _read_list(self, file: PurePosixPath) -> None:
        for record in self._records(file):
            slack_id = record.text("id")
            name = name_of(record)
            if slack_id and name:
                self.names.known[slack_id] = name
            if file.name not in (*_PEOPLE, _INTEGRATIONS):
                folder = record.text("name", "id")
                self._headings[folder] = list(self._heading(record, file.name))

    def _heading(self, conversation: Record, list_name: str) -> Iterator[str]:
        if list_name in _DIRECT:
            people = ", ".join(self.names.of(member) for member in conversation.texts("members"))
            yield f"## Direct messages: {people}"
            return
        heading = f"## #{name_of(conversation)}"
        if list_name == _PRIVATE_CHANNELS:
            heading += " (private)"
        yield heading
        for key in ("topic", "purpose"):
            value = conversation.record(key).text("value")
            if value:
                yield f"{key.capitalize()}: {one_line(self.names.resolved(value))}"

    def conversations(self) -> Iterator[str]:
        days: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
        for file in sorted(filter(slack_files.is_day, self._members)):
            days[file.parent].append(file)
        for folder, files in days.items():
            messages = [message for file in files for message in self._messages(file)]
            if not messages:
                continue
            heading = self._headings.get(folder.name, [f"## #{folder.name or 'channel'}"])
            yield "\n".join([*heading, "", *self._threaded(messages), ""])

    def _messages(self, file: PurePosixPath) -> Iterator[_Message]:
        for record in self._records(file):
            stamp = record.text("ts")
            try:
                at = datetime.fromtimestamp(float(stamp), UTC)
            except (ValueError, OverflowError, OSError):
                self.damaged.append(file)
                continue
            self.names.learn_from(record)
            thread = record.text("thread_ts")
            if thread == stamp:
                thread = ""
            yield _Message(at=at, stamp=stamp, thread=thread, record=record)

    def _threaded(self, messages: list[_Message]) -> Iterator[str]:
        openers = {message.stamp for message in messages if not message.thread}
        replies: dict[str, list[_Message]] = defaultdict(list)
        in_channel = []
        for message in sorted(messages, key=lambda message: message.at):
            if message.thread in openers:
                replies[message.thread].append(message)
            else:
                in_channel.append(message)
        for message in in_channel:
            yield from self._lines(message)
            for reply in replies.pop(message.stamp, []):
                yield from self._lines(reply, indent="  ↳ ")

    def _lines(self, message: _Message, indent: str = "") -> Iterator[str]:
        record = message.record
        remark = ""
        if message.thread and not indent:
            remark = " (in an earlier thread)"
        if record.text("subtype") == "message_changed":
            remark = " (edited)"
            record = record.record("message") or record
        if record.text("subtype") == "message_deleted":
            remark = " (deleted)"
            record = record.record("original") or record.record("previous_message") or record
        first, *rest = said_in(record, self.names) or ["[no text]"]
        author = self.names.author(record)
        yield f"{indent}[{message.at:%Y-%m-%d %H:%M}] {author}{remark}: {first}"
        for line in rest:
            yield " " * (len(indent) + 4) + line


def _warnings(export: _Export, name: str) -> Iterator[Notice]:
    damaged = sorted(set(export.damaged))
    if damaged:
        files = count(len(damaged), "damaged file")
        named = first_few(damaged, _MOST_NAMED)
        yield Notice("left_out", f"{name} has {files}, not read in full: {named}.")
    if export.unread:
        others = first_few(sorted(export.unread), _MOST_NAMED)
        yield Notice("left_out", f"Only the messages in {name} were read, not {others}.")


def read(path: Path) -> Extracted:
    with slack_files.opened(path) as members:
        export = _Export(members)
        conversations = list(export.conversations())
    if conversations:
        text = "\n".join(["Slack export. Times are in UTC.\n", *conversations])
        whole = text.encode(errors="replace").decode()  # JSON can hold half of an emoji
        readable = whole.replace("\0", "")
        return Extracted(readable, warnings=list(_warnings(export, path.name)))
    if not any(file.name in _LISTS for file in members):
        raise unreadable.refusal(
            f"{path.name} is not a Slack export, the only kind of zip that Dossier reads. "
            "Unpack it, and use the files in it."
        )
    if export.damaged:
        raise unreadable.damaged(path.name, "a Slack export")
    raise unreadable.refusal(f"{path.name} is a Slack export with no messages.")
