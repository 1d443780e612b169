"""The fields in which one types. Unlike Textual's own, they take the whole of a paste."""

from textual import events
from textual.message import Message
from textual.widgets import Input, TextArea

from dossier_core.model.text import printable


def _joined(pasted: str) -> str:
    rows = pasted.splitlines()
    if len(rows) > 1:
        rows = [row.strip() for row in rows if row.strip()]
    return printable(" ".join(rows)).replace("\t", " ")


class LineField(Input):
    """One line, into which the lines of a paste are joined."""

    @property
    def text(self) -> str:
        return self.value

    def fill(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def on_paste(self, event: events.Paste) -> None:
        event.text = _joined(event.text)  # Input's handler runs next, and inserts it

    def action_paste(self) -> None:
        self.replace(_joined(self.app.clipboard), *self.selection)


class TextField(TextArea):
    """Several lines."""

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, compact=True, placeholder=placeholder, highlight_cursor_line=False)

    def fill(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        # Most terminals paste a line's end as a carriage return.
        with_newlines = event.text.replace("\r\n", "\n").replace("\r", "\n")
        event.text = printable(with_newlines)


class NoteField(TextField):
    """Grows from one line to several. Enter submits it, as it does a line."""

    class Submitted(Message):
        """Enter was pressed."""

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.post_message(self.Submitted())
        elif event.key in ("ctrl+j", "shift+enter"):
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        else:
            return
        event.stop()
        event.prevent_default()
