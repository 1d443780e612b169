"""HTML as text to search and cite: its structure as Markdown, without its decoration."""

import re

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from dossier_core.model.text import one_line

_NOT_TEXT = ["head", "script", "style", "template", "svg", "iframe", "noembed", "noframes"]
# Emphasis would put marks inside phrases, and inside the settings that masking looks for.
_PLAIN = ["b", "strong", "i", "em", "video"]
_BLOCKS = [
    *("address", "aside", "center", "details", "fieldset", "figure", "footer", "form"),
    *("header", "legend", "main", "nav", "noscript", "option", "summary", "textarea"),
]
_TABLE_PARTS = ["thead", "tbody", "tfoot", "tr", "td", "th", "caption"]
_OUTSIDE_LINK = re.compile(r"(?:https?|ftp|mailto):", re.IGNORECASE)
_ORDINALS = {"st", "nd", "rd", "th", "er", "e", "®", "™"}
_INVISIBLE = re.compile("[\0\u00ad\u034f\u200b\ufeff]")
_LONGEST_CELL = 2_000  # characters; a longer one is a column of the page


class _Converter(MarkdownConverter):
    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        description = one_line(str(el.get("alt", "")))
        if not description:
            return ""
        return f"[image: {description}]"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Without a mark, ten squared would read as 102."""
        if not text.strip() or text.startswith("[") or text in _ORDINALS:
            return text
        return f"^{text}"

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.get("type") != "checkbox":
            return ""
        if el.has_attr("checked"):
            return "[x] "
        return "[ ] "

    def convert_button(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{text} "


def _lays_out_the_page(table: Tag) -> bool:
    if table.get("role") == "presentation" or table.find(["table", "pre"]):
        return True
    cells = table.find_all(["td", "th"])
    has_one_column = len(cells) <= len(table.find_all("tr"))
    return has_one_column or any(len(cell.get_text()) > _LONGEST_CELL for cell in cells)


def _fill_spanned_rows(table: Tag, page: BeautifulSoup) -> None:
    """Markdown has no cell that spans rows, and the cells beside one would shift left."""
    last_row_of: dict[int, int] = {}  # by column
    for row_number, row in enumerate(table.find_all("tr")):
        column = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            while last_row_of.get(column, -1) >= row_number:
                cell.insert_before(page.new_tag("td"))
                column += 1
            for _ in range(_span(cell, "colspan")):
                last_row_of[column] = row_number + _span(cell, "rowspan") - 1
                column += 1


def _span(cell: Tag, attribute: str) -> int:
    value = str(cell.get(attribute, ""))
    if not re.fullmatch("[1-9][0-9]{0,2}", value):
        return 1
    return int(value)


def _simplify(page: BeautifulSoup) -> None:
    for element in page.find_all(_NOT_TEXT):
        element.extract()
    for element in page.find_all(_BLOCKS):
        element.name = "div"
    for link in page.find_all("a"):
        address = str(link.get("href", "")).strip()
        link.attrs = {}
        if isinstance(link.next_sibling, Tag) and link.next_sibling.name == "a":
            link.insert_after(" ")  # only a style keeps a menu's entries apart
        if _OUTSIDE_LINK.match(address):
            link["href"] = address
    # Inner tables first, so that each part is renamed once.
    layouts = [table for table in page.find_all("table") if _lays_out_the_page(table)]
    for table in reversed(layouts):
        for part in table.find_all(_TABLE_PARTS):
            if part.find_parent("table") is table:
                part.name = "div"
        table.name = "div"
    for table in page.find_all("table"):
        _fill_spanned_rows(table, page)


def as_text(page: BeautifulSoup) -> str:
    """One paragraph a line. Changes `page`."""
    _simplify(page)
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        strip=_PLAIN,
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        wrap=True,
        wrap_width=None,
    )
    try:
        text = converter.convert_soup(page)
    except RecursionError:  # hundreds of tags that were never closed
        text = page.get_text("\n")
    return _tidy(text)


def from_html(html: str) -> str:
    return as_text(parse(html))


def parse(html: str) -> BeautifulSoup:
    # This parser closes the tags that pages leave open, as a browser does. The comment keeps
    # Beautiful Soup from warning about a page that is only an address or that declares XML.
    return BeautifulSoup(f"<!---->{html}", "html5lib")


def _tidy(text: str) -> str:
    visible = _INVISIBLE.sub("", text).replace("\u00a0", " ")
    trimmed = "\n".join(line.rstrip() for line in visible.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", trimmed).strip()
