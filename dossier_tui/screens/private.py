"""Making a topic private, or no longer so."""

from dossier_core.service.people import privacy
from dossier_core.service.people.hiding import is_private
from dossier_tui.doings import Doing
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell


async def switch_private(shell: Shell, topic: Topic) -> None:
    shell.doings.begin(_switch(shell, topic))


async def _switch(shell: Shell, topic: Topic) -> None:
    async def mark(private: bool) -> None:
        result = await shell.service.run(privacy.set_private, topic.folder, private)
        shell.doings.note_save(result.data)
        await shell.news.read_board()
        for warning in result.warnings:
            shell.tell(warning, "warning")

    was_private = await shell.service.run(is_private, topic.folder)
    await mark(not was_private)
    doing = Doing("Made private", topic.folder, way_back=lambda: mark(was_private))
    if was_private:
        doing = doing._replace(what="No longer private")
    if shell.hidden.holds(topic.folder):
        doing = Doing("Made it private, so it is hidden", way_back=doing.way_back)
    shell.doings.add(doing)
