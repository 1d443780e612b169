"""Filing an item of the inbox."""

from dossier_core.model.text import clip, one_line
from dossier_core.service.people import capturing
from dossier_core.service.people.capturing import InboxItem
from dossier_tui.screens.capture import Place, note_captured, place_dialog
from dossier_tui.screens.dialogs import PickDialog
from dossier_tui.shell import Shell

_MOST_QUOTED = 200  # characters


async def file_dialog(shell: Shell, item: InboxItem) -> PickDialog[Place]:
    """Enter alone files it under the likeliest topic."""

    async def file(place: Place) -> None:
        result = await shell.service.run(
            capturing.file_item, item.id, topic=place.topic, person=place.person
        )
        note_captured(shell, result)

    likeliest = await shell.service.run(capturing.likeliest_topics, item.id)
    quoted = clip(one_line(item.text), _MOST_QUOTED)
    return place_dialog(shell, "File it where?", file, likeliest=likeliest, explanation=quoted)
