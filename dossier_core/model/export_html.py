"""An exported topic as one HTML page, which runs nothing and loads nothing."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from dossier_core.model.export import REFERENCE, Footnote, Paper
from dossier_core.model.text import printable

# The browser enforces this too, should anything get past the escaping.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_FOLLOWABLE = re.compile(r"https?://|mailto:|data:image/(?:png|gif|jpeg|webp);", re.IGNORECASE)
_CHECKBOX = re.compile(r"\[([ xX-])\] ")
_BOXES = {" ": "☐", "x": "☑", "-": "☒"}


class _Renderer(MarkdownIt):
    """Raw HTML is text, and so is a link that leads anywhere but to the web or to mail."""

    def __init__(self, footnotes: Sequence[Footnote]) -> None:
        super().__init__("js-default")
        self._numbers = {footnote.number for footnote in footnotes}
        self._referred_to: set[int] = set()
        self.inline.ruler.after("link", "footnote", self._reference)
        self.core.ruler.push("checkboxes", _draw_checkboxes)
        self.core.ruler.push("images", _link_remote_images)

    def validateLink(self, url: str) -> bool:
        return bool(_FOLLOWABLE.match(url))

    def _reference(self, state: StateInline, silent: bool) -> bool:
        match = REFERENCE.match(state.src, state.pos, state.posMax)
        # Matching while the parser only looks ahead would undo a link whose text cites something.
        if silent or not match or int(match[1]) not in self._numbers:
            return False
        number = int(match[1])
        anchor = ""
        if number not in self._referred_to:
            anchor = f' id="cited-{number}"'
        self._referred_to.add(number)
        token = state.push("html_inline", "", 0)
        token.content = f'<sup{anchor}><a href="#source-{number}">[{number}]</a></sup>'
        state.pos = match.end()
        return True


def _draw_checkboxes(state: StateCore) -> None:
    for item, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type != "list_item_open" or not inline.children:
            continue
        first = inline.children[0]
        box = _CHECKBOX.match(first.content)
        if box and first.type == "text":
            first.content = f"{_BOXES[box[1].lower()]} {first.content[box.end() :]}"
            item.attrSet("class", "checkbox")


def _link_remote_images(state: StateCore) -> None:
    for inline in state.tokens:
        if inline.children:
            inline.children = [_unloaded(token) for token in inline.children]


def _unloaded(token: Token) -> Token:
    address = str(token.attrGet("src"))
    if token.type != "image" or address.lower().startswith("data:"):
        return token
    label = f"Image: {token.content or address}"
    return Token("html_inline", "", 0, content=_link(address, label))


def _link(address: str, label: str) -> str:
    return f'<a href="{escape(address)}">{escape(label)}</a>'


def as_html(paper: Paper, *, style: str) -> str:
    title = escape(paper.title)
    facts = "".join(
        f"<div><dt>{label}</dt><dd>{escape(value)}</dd></div>" for label, value in paper.facts
    )
    page = [
        "<!doctype html>",
        "<html>",
        "<head>",
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="referrer" content="no-referrer">',
        f"<title>{title}</title>",
        f"<style>\n{style}</style>",
        "</head>",
        "<body>",
        f"<header><h1>{title}</h1><dl>{facts}</dl></header>",
        f"<main>\n{_Renderer(paper.footnotes).render(paper.body)}</main>",
    ]
    if paper.footnotes:
        page += ["<footer><h2>Sources</h2><ol>", *map(_footnote, paper.footnotes), "</ol></footer>"]
    return printable("\n".join([*page, "</body>", "</html>\n"]))


def _footnote(footnote: Footnote) -> str:
    number, source = footnote
    head = [f"<cite>{escape(source.title)}</cite>"]
    if source.detail:
        head.append(escape(source.detail))
    if source.url:
        head.append(_link(source.url, source.url))
    back = f'<a class="back" href="#cited-{number}" aria-label="Back to the text">↑</a>'
    quote = ""
    if source.quote:
        quote = f"<blockquote>{escape(source.quote)}</blockquote>"
    caption = f"<p>{', '.join(head)}. {escape(source.remark)} {back}</p>"
    return f'<li id="source-{number}" value="{number}">{caption}{quote}</li>'
