"""What was typed in a dialog that was then left. It is kept until the app quits."""

from typing import NamedTuple, TypeAlias

from dossier_core.model.text import clip

DraftKey: TypeAlias = tuple[str, ...]
_MOST_QUOTED = 200  # characters


class DialogDraft(NamedTuple):
    text: str
    began_as: str  # what the field held before anything was typed
    mode: str = ""  # a choice that goes with the text, such as that a note is a decision

    def notice(self, stored: str) -> str:
        """What to say when it is shown in place of `stored`."""
        if stored == self.began_as:
            return "Your draft from before. ctrl+r drops it."
        return (
            f"Your draft from before. {self._change_to(stored)}\n"
            "Saving replaces that. ctrl+r drops your draft and shows it."
        )

    def _change_to(self, stored: str) -> str:
        known = self.began_as.splitlines()
        added = [row for row in stored.splitlines() if row.strip() and row not in known]
        if not added:
            return "Text has been removed here since."
        quoted = clip(" / ".join(added), _MOST_QUOTED)
        return f'Written here since: "{quoted}"'


class DialogDrafts(dict[DraftKey, DialogDraft]):
    """The drafts of every dialog that was left."""
