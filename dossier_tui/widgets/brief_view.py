"""A brief's Markdown, with statuses and lateness in the colours that the dashboard gives them."""

import re
from functools import partial

from rich.text import Text

from dossier_core.model.fields import STATUSES
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.markdown_blocks import Block, Highlighter
from dossier_tui.wording import status_colour

_STATUS = "|".join(STATUSES)
# After a topic's name, as in "(blocked · due 12/23)".
_SUMMARY = re.compile(rf"\(({_STATUS})(?: · (?:[^()]|\([^()]*\))*)?\)(?=$|: )")
_MOVE = re.compile(rf"Status: ({_STATUS}) → ({_STATUS})")
_BLOCKED = re.compile(r": (blocked)(?=$|[:;])")
_FORMER_ACTION = re.compile(r"(?<= )\(was: .*\)$")
_OVERDUE = re.compile(r"(?<=[:;] )overdue by \d+ days?")
_LATE_ASK = re.compile(r"(?<=· )was (?:due|promised for) \w+ [\d/-]+")
_PRESSING = re.compile(r"(?<=[:;] )(?:due today|\d+ open conflicts?)(?=$|;)")


def _colour(text: Text, palette: Palette) -> None:
    words = text.plain
    summary = _SUMMARY.search(words)
    if summary:
        text.stylize(f"not bold {palette.muted}", *summary.span())
    found = summary or _MOVE.fullmatch(words) or _BLOCKED.search(words)
    if found:
        for group, status in enumerate(found.groups(), start=1):
            text.stylize(status_colour(status, palette), *found.span(group))
    text.highlight_regex(_FORMER_ACTION, palette.muted)
    text.highlight_regex(_OVERDUE, palette.bad)
    text.highlight_regex(_LATE_ASK, palette.warn)
    text.highlight_regex(_PRESSING, palette.warn)


class BriefView(MarkdownView):
    def split(self, body: str) -> list[Block]:
        """A brief has many short parts, so each begins straight under its heading."""
        blocks = super().split(body)
        for index in range(1, len(blocks)):
            if blocks[index - 1].text.startswith("## "):
                blocks[index] = blocks[index]._replace(gap=False)
        return blocks

    def highlighter(self) -> Highlighter:
        return partial(_colour, palette=palette_of(self.app.theme))
