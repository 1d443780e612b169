"""Exporting a topic: in which form, and then where to."""

from typing import NamedTuple

from rich.text import Text

from dossier_core.model.notices import code_of
from dossier_core.model.result import Result
from dossier_core.service.exporting import Exported, export_topic
from dossier_tui.doings import Doing
from dossier_tui.screens.dialogs import LineDialog, Option, PickDialog
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell


class Way(NamedTuple):
    label: str
    form: str
    copies: bool = False
    transcripts: bool = False


_WAYS = (
    Way("Write an HTML page", form="html"),
    Way("Write a Markdown file", form="md"),
    Way("Copy as Markdown", form="md", copies=True),
)


async def begin_export(shell: Shell, topic: Topic) -> PickDialog[Way]:
    async def picked(way: Way) -> LineDialog | None:
        result = await shell.service.run(
            export_topic, topic.folder, form=way.form, transcripts=way.transcripts
        )
        if not way.copies:
            return _where_to(shell, result)
        await shell.copy(result.data.content, "the topic")
        _warn(shell, result)
        return None

    # A private topic is refused here, before anything is asked.
    trial = await shell.service.run(export_topic, topic.folder)
    ways = list(_WAYS)
    explanation = "Footnotes quote the lines that the topic cites."
    if trial.data.unquoted_transcripts:
        explanation = "Footnotes quote the cited lines, but a transcript's only if you pick that."
        for way in _WAYS:
            ways.append(way._replace(label=f"{way.label}, quoting transcripts", transcripts=True))
    options = [Option(way, Text(way.label)) for way in ways]
    return PickDialog(f"Export {topic.fields.name}", options, picked, explanation=explanation)


def _where_to(shell: Shell, result: Result[Exported]) -> LineDialog:
    exported = result.data

    async def write(path: str) -> None:
        written = await shell.service.export(path, exported.content)
        shell.doings.add(Doing(f"Wrote {written.name}", why_not="Dossier deletes no file."))
        shell.tell(f"Wrote {written}")
        _warn(shell, result)

    suggested = f"{exported.slug}-{shell.board.today}.{exported.format}"
    return LineDialog("Write the export to", suggested, write).about(suggested)


def _warn(shell: Shell, result: Result[Exported]) -> None:
    """That transcripts are left out was the person's own pick."""
    warnings = [warning for warning in result.warnings if code_of(warning) != "left_out"]
    if warnings:
        shell.tell("\n".join(warnings), "warning")
