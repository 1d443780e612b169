"""The dialogs that decide where something belongs: a new topic, or a duplicate."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.service.conflicts import Resolution
from dossier_core.service.outcomes import Candidate, LikelyDuplicates
from dossier_tui.messages import TopicCreated
from dossier_tui.screens import registry
from dossier_tui.screens.dialogs import LineDialog, Option, PickDialog
from dossier_tui.screens.merge import MergeScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.wording import plain, topic_name


class _Merge(NamedTuple):
    source: FolderName
    target: FolderName  # the one that survives


def suggested(app: Shell, candidates: Sequence[Candidate], verb: str = "") -> list[Option[str]]:
    options: list[Option[str]] = []
    for candidate in candidates:
        if app.hidden.holds(candidate.slug):
            continue
        reason = plain(candidate.reason, app.palette.accent)
        options.append(Option(candidate.slug, plain(verb + candidate.name), note=reason))
    return options


def topic_options(app: Shell, but: Sequence[str]) -> list[Option[str]]:
    muted = app.palette.muted
    return [
        Option(row.folder, topic_name(row, app.palette), note=plain(row.fields.lead, muted))
        for row in app.board.rows
        if row.folder not in but and not row.merged_into
    ]


def create_dialog(app: Shell, lead: str) -> LineDialog:
    async def create(name: str, *, force: bool = False) -> None:
        result = await app.service.promote(name, lead=lead, force=force)
        await app.news.read_board()
        app.saved(result, "Created")
        app.post_message(TopicCreated(result.data.slug))

    async def submit(name: str) -> PickDialog[str] | None:
        async def pick(slug: str) -> registry.AnyScreen | None:
            if slug:
                return registry.RECALL(slug)
            await create(name, force=True)
            return None

        try:
            await create(name)
        except LikelyDuplicates as duplicates:
            options = suggested(app, duplicates.candidates, verb="Open ")
            options.append(Option("", plain(f"Create {name} anyway")))
            return PickDialog("This may exist already", options, pick)
        return None

    title = "New topic"
    if lead:
        title += f" for {lead}"
    return LineDialog(title, "", submit, placeholder="Its name")


def link_dialog(app: Shell, folder: str = "") -> registry.AnyScreen:
    return registry.SOURCES_DIALOG(app, folder, "")


async def begin_merge(app: Shell, topic: Topic) -> PickDialog[str]:
    try:
        likeliest = await app.service.merge_candidates(topic.folder)
    except DossierError:  # the merge will say why
        likeliest = []
    return merge_dialog(app, topic, likeliest)


def merge_dialog(app: Shell, topic: Topic, likeliest: Sequence[Candidate] = ()) -> PickDialog[str]:
    async def merge(chosen: _Merge) -> MergeScreen | None:
        comparison = await app.service.compare_merge(chosen.source, chosen.target)
        detail = comparison.data.detail
        if detail.disputes:
            return MergeScreen(chosen.source, chosen.target)
        resolution = Resolution(revision=detail.revision)
        result = await app.service.resolve_merge(chosen.source, chosen.target, resolution)
        app.settled(result, "Merged the other topic in")
        return None

    async def pick_survivor(picked: str) -> PickDialog[_Merge]:
        other = FolderName(picked)
        other_name = app.board.name_of(other) or other
        options = [
            Option(_Merge(source=topic.folder, target=other), plain(other_name)),
            Option(_Merge(source=other, target=topic.folder), plain(topic.fields.name)),
        ]
        return PickDialog("Which one survives? The other is archived", options, merge)

    listed = [topic.folder, *(candidate.slug for candidate in likeliest)]
    others = suggested(app, likeliest) + topic_options(app, but=listed)
    return PickDialog(f"Merge {topic.fields.name} with…", others, pick_survivor)
