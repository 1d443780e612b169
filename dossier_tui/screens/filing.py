"""The dialogs that decide where something belongs: a new topic, a new source, or two topics that are one."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.errors import DossierError, invalid
from dossier_core.service.conflicts import Resolution
from dossier_core.service.promoting import Candidate, Material
from dossier_tui.palette import palette_of
from dossier_tui.screens.dialogs import LineDialog, Option, PickDialog
from dossier_tui.screens.edits import Topic
from dossier_tui.screens.merge import MergeScreen
from dossier_tui.wording import plain

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp


def _suggested(
    app: "DossierApp", candidates: Sequence[Candidate], verb: str = ""
) -> list[Option[str]]:
    accent = palette_of(app.theme).accent
    return [Option(c.slug, plain(f"{verb}{c.name}"), plain(c.reason, accent)) for c in candidates]


def _topics(app: "DossierApp", but: Sequence[str]) -> list[Option[str]]:
    muted = palette_of(app.theme).muted
    rows = (row for row in app.board.rows if row.folder not in but and not row.merged_into)
    return [
        Option(row.folder, plain(row.fields.name), plain(row.fields.lead, muted)) for row in rows
    ]


def create_dialog(app: "DossierApp", lead: str) -> LineDialog:
    async def create(name: str, *, force: bool = False) -> None:
        result = await app.service.promote(name, lead=lead, force=force)
        await app.news.read_board()
        app.saved(result, "Created")
        if app.page:
            app.page.created(result.data.slug)

    async def submit(name: str) -> PickDialog[str] | None:
        from dossier_tui.screens.recall import RecallScreen

        async def pick(slug: str) -> RecallScreen | None:
            if not slug:
                await create(name, force=True)
            return RecallScreen(slug) if slug else None

        try:
            await create(name)
        except DossierError as error:
            if error.code != "ambiguous_target" or not isinstance(error.data, list):
                raise
            options = [
                *_suggested(app, error.data, "Open "),
                Option("", plain(f"Create {name} anyway")),
            ]
            return PickDialog("This may exist already", options, pick)
        return None

    return LineDialog(f"New topic{f' for {lead}' if lead else ''}", "", submit, "Its name")


def link_dialog(app: "DossierApp", folder: str = "") -> LineDialog:
    """Given no dossier, it goes on to ask which, with the likeliest first."""

    async def submit(typed: str) -> PickDialog[str] | None:
        if not typed.strip():
            raise invalid("Type the path of a text file.")
        material = Material(Path(typed.strip().strip("'\"")).expanduser().absolute())

        async def link(target: str) -> None:
            result = await app.service.link(target, material)
            app.saved(result, "Added the source")

        if folder:
            await link(folder)
            return None
        candidates = await app.service.link_candidates(material)
        options = [
            *_suggested(app, candidates),
            *_topics(app, [candidate.slug for candidate in candidates]),
        ]
        return PickDialog("Add it to which topic?", options, link)

    return LineDialog("Add a source", "", submit, "The path of a text file").about(folder, "source")


async def likeliest_duplicates(app: "DossierApp", topic: Topic) -> list[Candidate]:
    try:
        return await app.service.merge_candidates(topic.folder)
    except DossierError:  # the merge will say why
        return []


def merge_dialog(
    app: "DossierApp", topic: Topic, likeliest: Sequence[Candidate] = ()
) -> PickDialog[str]:
    async def merge(pair: tuple[str, str]) -> MergeScreen | None:
        source, target = pair
        detail = (await app.service.compare_merge(source, target)).data.detail
        if detail.disputes:
            return MergeScreen(source, target)
        result = await app.service.resolve_merge(
            source, target, Resolution(revision=detail.revision)
        )
        app.settled(result, "Merged the other topic in")
        return None

    async def pick_survivor(other: str) -> PickDialog[tuple[str, str]]:
        name = app.board.name_of(other) or other
        options = [
            Option((topic.folder, other), plain(name)),
            Option((other, topic.folder), plain(topic.fields.name)),
        ]
        return PickDialog("Which one survives? The other is archived", options, merge)

    listed = [topic.folder, *(candidate.slug for candidate in likeliest)]
    others = [*_suggested(app, likeliest), *_topics(app, but=listed)]
    return PickDialog(f"Merge {topic.fields.name} with…", others, pick_survivor)
