"""What a visitor would read and see, whatever the format of the file that holds it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from dossier_core.model.text import one_line

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_ADDRESS = re.compile(r"(?:https?:)?//\S+|\S+\.(?:jpe?g|png|webp|avif|gif|svg)", re.IGNORECASE)
_TITLE_KEYS = frozenset({"title", "name", "heading"})


class Passage(NamedTuple):
    text: str
    label: str  # its own tag and classes, or its key
    within: tuple[str, ...]  # the labels of what holds it, the outermost first
    headings: tuple[str, ...] = ()
    is_title: bool = False


class Picture(NamedTuple):
    address: str
    label: str  # with the labels of what is closest around it
    caption: str = ""
    position: int = 0  # how many passages come before it
    keys: tuple[str, ...] = ()  # the labels that lead to it, in data


@dataclass
class Page:
    passages: list[Passage] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)

    def add_value(self, keys: tuple[str, ...], value: str) -> None:
        """A string of a data file or script, with the keys that lead to it."""
        text = one_line(value)
        labels = tuple(label_of(key) for key in keys if key) or ("",)
        if _ADDRESS.fullmatch(text):
            label = " ".join(labels[-2:])
            picture = Picture(address=text, label=label, position=len(self.passages), keys=labels)
            self.pictures.append(picture)
        elif text:
            is_title = labels[-1] in _TITLE_KEYS
            passage = Passage(text=text, label=labels[-1], within=labels[:-1], is_title=is_title)
            self.passages.append(passage)


def label_of(identifier: str) -> str:
    """`workHistory`, `work_history` and `work-history` are all "work history"."""
    return one_line(_WORD_BREAK.sub(" ", identifier)).lower()
