"""Opening what a wikilink leads to, and the topics that mention one."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from dossier_core.model.citations import Citation
from dossier_core.model.text import clip, name_key
from dossier_core.model.wikilinks import Wikilink
from dossier_core.service import mentions
from dossier_core.service.mentions import Link, Mention, Place
from dossier_core.service.reading import Recall
from dossier_tui.keys import hint_key
from dossier_tui.palette import Palette
from dossier_tui.screens import registry
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.page import Page
from dossier_tui.screens.source import SourceScreen
from dossier_tui.shell import Shell
from dossier_tui.wording import plain

_MOST_NAMED = 3
_LONGEST_NAME = 32


def dead_keys(links: Sequence[Link]) -> set[str]:
    return {name_key(link.name) for link in links if link.is_dead}


def _no_topic(link: Wikilink) -> str:
    return f'No topic is called "{link.name}".'


def described(link: Wikilink, links: Sequence[Link]) -> str:
    """What enter would do."""
    known = next((each for each in links if name_key(each.name) == link.key), None)
    if known and known.is_dead:
        return _no_topic(link)
    if known and len(known.topics) > 1:
        return f'{len(known.topics)} topics are called "{link.name}" · enter picks one'
    return f"{link._replace(label='').words} · enter opens it"


def mentions_in_sight(shell: Shell, state: Recall) -> list[Mention]:
    return [each for each in state.mentioned_in if not (each.private and shell.hide_private)]


def mentioned_line(found: Sequence[Mention], palette: Palette) -> Text:
    names = ", ".join(clip(each.name, _LONGEST_NAME) for each in found[:_MOST_NAMED])
    if len(found) > _MOST_NAMED:
        names += f" and {len(found) - _MOST_NAMED:,} more"
    line = plain(f"← Mentioned in {names}", palette.muted)
    line.stylize(Style(meta={"@click": "screen.linked"}), len("← Mentioned in "))
    line.append(f" · {hint_key('linked', '<')} lists them")
    return line


async def pick_linked(page: Page, state: Recall) -> None:
    """Links in the frontmatter are not drawn, so this is the way to those."""

    async def go(slug: str) -> None:
        await page.open(registry.RECALL(slug))

    muted = page.palette.muted
    options = [
        Option(str(each.slug), plain(each.name), plain("mentions it", muted))
        for each in mentions_in_sight(page.shell, state)
    ]
    linked = {slug for link in state.links for slug in link.topics} - {state.frontmatter.slug}
    options += [
        Option(str(row.slug), plain(row.fields.name), plain("linked from it", muted))
        for row in page.shell.board.rows
        if row.slug in linked
    ]
    if not options:
        page.shell.tell("No topic is linked with this one. [[A topic's name]] makes a link.")
        return
    await page.open(PickDialog("Linked topics", options, go, closes_first=True))


async def follow(page: Page, link: Wikilink, written_in: str = "") -> None:
    async def go(place: Place) -> None:
        await _open(page, place, link.heading)

    found = await page.service.run(mentions.places, link, written_in)
    if not found:
        page.shell.tell(_no_topic(link))
        return
    in_sight = [place for place in found if not page.shell.hidden.holds(place.folder)]
    if len(in_sight) < 2:
        await go([*in_sight, *found][0])  # the page refuses to open a hidden one, and says so
        return
    muted = page.palette.muted
    options = [Option(place, plain(place.name), plain(place.folder, muted)) for place in in_sight]
    title = f'Several topics are called "{link.name}"'
    await page.open(PickDialog(title, options, go, closes_first=True))


async def _open(page: Page, place: Place, heading: str) -> None:
    if place.artifact_id:
        await page.open(SourceScreen(place.folder, Citation(place.artifact_id)))
        return
    line = None
    if heading:
        line = await page.service.run(mentions.line_of, place.folder, heading)
    await page.open(registry.RECALL(place.folder, line))
    if heading and line is None:
        page.shell.tell(f'{place.name} has no "{heading}".')
