"""Reads HTML, and the elements in JSX and templates."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from dossier_core.chains.honesty import scripts
from dossier_core.chains.honesty.passages import Page, Passage, Picture, label_of
from dossier_core.model.text import one_line

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_VOID = frozenset({"img", "br", "hr", "meta", "link", "input", "source", "wbr"})
_INLINE = frozenset({"a", "b", "strong", "em", "i", "span", "small", "abbr", "mark", "u", "time"})
_UNREAD = frozenset({"script", "style", "pre", "code", "nav", "button", "select", "label"})
_REGIONS = frozenset({"section", "article", "aside", "main", "footer"})
_PROSE_ATTRIBUTES = ("quote", "text", "author", "company", "employer", "award", "name", "title")
_PICTURE_ATTRIBUTES = ("src", "srcset", "data-src", "image", "avatar", "photo")
_EXPRESSION = re.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}")
_CODE = re.compile(r"[{}=]|&&|\);")
_COMMENT = re.compile(r"^[ \t]*(?://.*|\{?/\*(?s:.*?)(?:\*/\}?|\Z))", re.MULTILINE)
_STYLE_RULE = re.compile(r"(?:^|(?<=[{}]))([^{}]*)\{([^{}]*)\}")
_STYLE_ADDRESS = re.compile(r"url\(['\"]?([^'\"()\s]+)")
_DEEPEST = 60  # elements that are left open, such as <p> and <li>, would pile up


@dataclass
class _Element:
    tag: str
    label: str
    headings: list[tuple[str, str]]  # those in force when it opened, each after its tag


def read_html(page: Page, text: str) -> None:
    _Reader(page, is_script=False).read(text)


def read_component(page: Page, text: str) -> None:
    scripts.read(page, text)
    _Reader(page, is_script=True).read(_COMMENT.sub("", text))


def read_styles(page: Page, text: str) -> None:
    for selector, declarations in _STYLE_RULE.findall(text):
        for address in _STYLE_ADDRESS.findall(declarations):
            page.pictures.append(Picture(address=address, label=label_of(selector)))


class _Reader(HTMLParser):
    def __init__(self, page: Page, *, is_script: bool) -> None:
        super().__init__()
        self._page = page
        self._is_script = is_script
        self._open: list[_Element] = []
        self._headings: list[tuple[str, str]] = []
        self._passage_text = ""
        self._starts_bold = False

    def read(self, text: str) -> None:
        self.feed(text.replace("<![", "<!-["))  # a malformed marked section would raise
        self.close()
        self._end_passage()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        classes = values.get("class") or values.get("classname", "")
        label = label_of(f"{tag} {values.get('id', '')} {classes}")
        if self._parts_passages(tag, label):
            self._end_passage()
        if tag in ("b", "strong") and not self._passage_text.strip():
            self._starts_bold = True
        self._take_attributes(tag, label, values)
        if tag not in _VOID:
            self._open.append(_Element(tag=tag, label=label, headings=self._headings))
            del self._open[:-_DEEPEST]

    def handle_endtag(self, tag: str) -> None:
        tags = [element.tag for element in self._open]
        if tag not in tags:
            return
        depth = len(tags) - 1 - tags[::-1].index(tag)
        element = self._open[depth]
        if self._parts_passages(tag, element.label):
            self._end_passage()
        elif tag == "span":
            self._passage_text += " "
        if tag in _REGIONS:
            self._headings = element.headings
        del self._open[depth:]

    def handle_data(self, data: str) -> None:
        tags = [element.tag for element in self._open]
        if tags[-1:] == ["script"] and not self._is_script:
            scripts.read(self._page, data)
        elif tags[-1:] == ["style"]:
            read_styles(self._page, data)
        elif _UNREAD.isdisjoint(tags) and (tags or not self._is_script):
            self._passage_text += data

    def _parts_passages(self, tag: str, label: str) -> bool:
        """A span with a class is a field of its own, unless it is part of a heading or sentence."""
        if tag not in _INLINE:
            return tag != "code"
        in_sentence = any(each.tag == "p" or each.tag in _HEADINGS for each in self._open)
        return tag == "span" and label != tag and not in_sentence

    def _take_attributes(self, tag: str, label: str, values: dict[str, str]) -> None:
        around = [element.label for element in self._open]
        close_labels = " ".join([*around[-2:], label])
        addresses = [values.get(name, "") for name in _PICTURE_ATTRIBUTES]
        addresses += _STYLE_ADDRESS.findall(values.get("style", ""))
        caption = values.get("alt") or values.get("aria-label", "")
        for address in filter(None, addresses):
            picture = Picture(
                address=self._resolved(address),
                label=close_labels,
                caption=caption,
                position=len(self._page.passages),
            )
            self._page.pictures.append(picture)
        if tag == "meta":
            if "description" in values.get("name", "") + values.get("property", ""):
                self._add(values.get("content", ""), label="description")
        elif caption and not caption.startswith("{"):
            self._add(caption, label="alt")
        elif self._is_script and tag not in _INLINE and tag not in _VOID:
            for name in _PROSE_ATTRIBUTES:
                if not values.get(name, "{").startswith("{"):
                    self._page.add_value((*around, tag, name), values[name])

    def _resolved(self, address: str) -> str:
        """`src={photo}` stands for the address that the script gave that name."""
        if address.startswith("{"):
            for picture in self._page.pictures:
                if picture.label == label_of(address):
                    return picture.address
        return address.strip("{}'\"")

    def _end_passage(self) -> None:
        text = one_line(_EXPRESSION.sub(" ", self._passage_text))
        starts_bold = self._starts_bold
        self._passage_text = ""
        self._starts_bold = False
        if not text or (self._is_script and _CODE.search(text)):
            return
        tag = self._open[-1].tag if self._open else ""
        label = self._open[-1].label if self._open else ""
        if tag in _HEADINGS:
            self._headings = [each for each in self._headings if each[0] < tag]
        is_title = tag in _HEADINGS or tag in ("dt", "cardtitle") or starts_bold
        self._add(text, label=label, is_title=is_title)
        if tag in _HEADINGS:
            self._headings = [*self._headings, (tag, text)]

    def _add(self, text: str, *, label: str, is_title: bool = False) -> None:
        passage = Passage(
            text=one_line(text),
            label=label,
            within=tuple(element.label for element in self._open),
            headings=tuple(heading for _tag, heading in self._headings),
            is_title=is_title,
        )
        self._page.passages.append(passage)
