"""Small forms over a page. One that fails to save stays open; one that is left keeps a draft."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Generic, NamedTuple, Self, TypeVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Static

from dossier_core.model.errors import DossierError
from dossier_core.model.text import fold, match_rank, one_line, printable
from dossier_core.service.outcomes import ConflictOpened
from dossier_tui.screens.dialog_drafts import DialogDraft, DialogDrafts, DraftKey
from dossier_tui.screens.page import stylesheet
from dossier_tui.shell import Shell, shell_of
from dossier_tui.widgets.fields import LineField, TextField
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, prose

T = TypeVar("T")
_STATUS_MARKS = "●◐■✓·⊘ "  # before a label, and no part of what is typed to find it
_EXACT = 0  # of `match_rank`
_LOOSE = 3  # from this rank on, an invented option is likelier to be what was meant
_WIDEST_NOTE = 44
_FEWEST_ROWS = 3
_MOST_ROWS = 14


class Dialog(ModalScreen[None], Generic[T]):
    """`submit` may answer a screen, which opens in this one's place."""

    DEFAULT_CSS = stylesheet("dialogs")
    SCOPED_CSS = False
    BINDINGS = [
        Binding("escape", "cancel", priority=True),
        Binding("ctrl+r", "drop_draft", priority=True),
    ]
    hint = "enter save · esc cancel"

    def __init__(self, title: str, submit: Callable[[T], Awaitable[object]]) -> None:
        super().__init__()
        self._title = title
        self._submit = submit
        self.around_saving: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
        self.saving = False
        self.mode = ""
        self._key: DraftKey = (title,)
        self._earlier_steps: list[DraftKey] = []
        self._field: LineField | TextField | None = None  # the one whose text is worth keeping
        self._stored = ""  # what it holds when there is no draft
        self._restored: DialogDraft | None = None
        self._dropped: DialogDraft | None = None

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    @property
    def _drafts(self) -> DialogDrafts:
        return self.shell.kept(DialogDrafts)

    def about(self, *key: str) -> Self:
        """Say what its draft belongs to, where the title does not."""
        self._key = key
        return self

    def content(self) -> ComposeResult:
        raise NotImplementedError

    def drafted(self, field: LineField | TextField) -> LineField | TextField:
        """Mark the field whose text is kept when the dialog is left."""
        self._field = field
        self._stored = field.text
        return field

    def set_mode(self, mode: str) -> None:
        self.mode = mode

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = plain(self._title)
            box.border_subtitle = plain(self.hint)
            yield from self.content()
            yield Static(id="notice")
            yield Static(id="error")

    def on_mount(self) -> None:
        focusable = (widget for widget in self.query("#dialog *") if widget.can_focus)
        self.set_focus(next(focusable, None))
        draft = self._drafts.get(self._key)
        if draft:
            self._restore(draft)

    def _restore(self, draft: DialogDraft) -> None:
        if not self._field or draft.text == self._stored:
            return
        if isinstance(self._field, LineField):
            self._field.select_on_focus = False  # or the next letter would replace it
        self._field.fill(draft.text)
        self.set_mode(draft.mode)
        self._restored = draft
        self._dropped = None
        self._remark(draft.notice(self._stored))

    def _draft(self) -> DialogDraft | None:
        if not self._field or self._field.text == self._stored or not self._field.text.strip():
            return None
        began_as = self._restored.began_as if self._restored else self._stored
        return DialogDraft(text=self._field.text, began_as=began_as, mode=self.mode)

    def keep_draft(self) -> None:
        draft = self._draft()
        if draft:
            self._drafts[self._key] = draft
        else:
            self._drafts.pop(self._key, None)

    def action_drop_draft(self) -> None:
        draft = self._draft()
        if self._field and draft:
            self._field.fill(self._stored)
            self._restored = None
            self._dropped = draft
            self._remark("Your draft is dropped. ctrl+r brings it back.")
        elif self._dropped:
            self._restore(self._dropped)

    def _remark(self, message: str) -> None:
        notice = self.query_one("#notice", Static)
        notice.update(prose(message))
        notice.display = True

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()

    def action_cancel(self) -> None:
        self.keep_draft()
        if self._draft() and not self.saving:
            self.shell.report("Your draft is kept until you quit")
        self._leave()

    def _leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def _show_error(self, message: str) -> None:
        self.query_one("#error", Static).update(prose(message))
        self.add_class("-failed")

    def _refused(self, error: DossierError) -> None:
        if self.is_active:
            self._show_error(error.message)
        else:
            self.shell.complain(error)

    def finish(self, value: T) -> None:
        if self.saving:
            return
        self.saving = True
        if self.is_active:
            self.shell.doings.begin(self._finish(value))
        else:
            # A pick that acts on the page behind is a key press there, and no change of its own.
            self.shell.spawn(self._finish(value))

    async def _finish(self, value: T) -> None:
        following = None
        drafts = self._drafts
        self.keep_draft()
        try:
            async with self.around_saving():
                following = await self._submit(value)
        except ConflictOpened as conflict:  # it keeps what was typed
            self.shell.complain(conflict)
        except DossierError as error:
            self._refused(error)
            return
        finally:
            self.saving = False
        self._leave()
        steps = [*self._earlier_steps, self._key]
        if isinstance(following, Dialog):  # what was typed is not safe until the last step
            following._earlier_steps = steps
            following._key = (*self._key, *following._key)
        else:
            for key in steps:
                drafts.pop(key, None)
        if isinstance(following, Screen):
            await self.app.push_screen(following)


class LineDialog(Dialog[str]):
    def __init__(
        self,
        title: str,
        value: str,
        submit: Callable[[str], Awaitable[object]],
        placeholder: str = "",
    ) -> None:
        super().__init__(title, submit)
        self._value = value
        self._shown = one_line(printable(value))
        self._placeholder = placeholder

    def content(self) -> ComposeResult:
        yield self.drafted(LineField(self._shown, self._placeholder, compact=True))

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if event.value == self._shown:  # untouched, so what could not be shown is kept too
            self.finish(self._value)
        else:
            self.finish(event.value)


class TextDialog(Dialog[str]):
    BINDINGS = [Binding("ctrl+s", "save")]
    hint = "ctrl+s save · esc cancel"

    def __init__(
        self,
        title: str,
        value: str,
        submit: Callable[[str], Awaitable[object]],
        placeholder: str = "",
    ) -> None:
        super().__init__(title, submit)
        self._value = value
        self._area = TextField(printable(value), placeholder)

    def content(self) -> ComposeResult:
        yield self.drafted(self._area)

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def action_save(self) -> None:
        if self._area.text == printable(self._value):
            self.finish(self._value)
        else:
            self.finish(self._area.text)


class Option(NamedTuple, Generic[T]):
    value: T
    label: Text
    note: Text = Text()


class PickDialog(Dialog[T]):
    """A list that narrows as one types. `invent` offers an option for text that is not in it."""

    hint = "type to narrow · enter pick · esc cancel"

    def __init__(
        self,
        title: str,
        options: Sequence[Option[T]],
        submit: Callable[[T], Awaitable[object]],
        *,
        cursor: int = 0,
        invent: Callable[[str], Option[T]] | None = None,
        guess: Callable[[str], Sequence[T]] | None = None,  # what text may be a slip for
        closes_first: bool = False,  # for picks that act on the page behind
        explanation: str = "",
    ) -> None:
        super().__init__(title, submit)
        self._options = list(options)
        self._names = [fold(option.label.plain).lstrip(_STATUS_MARKS) for option in options]
        self._start = cursor
        self._invent = invent
        self._guess = guess
        self._closes_first = closes_first
        self._explanation = explanation
        longest_note = max((option.note.cell_len for option in options), default=0)
        self._table = Table[Option[T]](
            [Column("", width=16, stretch=1), Column("", width=min(longest_note, _WIDEST_NOTE))],
            cells=lambda option: (option.label, option.note),
            identity=lambda option: (option.label.plain, option.note.plain),
        )
        self._table.can_focus = False
        rows = len(options)
        if invent:
            rows += 1
        self._table.styles.height = max(_FEWEST_ROWS, min(rows, _MOST_ROWS))

    def content(self) -> ComposeResult:
        if self._explanation:
            yield Static(prose(self._explanation), id="explanation")
        field = LineField(placeholder="Type to narrow…", compact=True)
        if self._invent:
            yield self.drafted(field)
        else:  # text that only narrows the list is no draft, and would hide options the next time
            yield field
        yield self._table

    def on_mount(self) -> None:
        self._table.show(list(self._options), "Nothing to pick from.", self._start)

    @on(Input.Changed)
    def _narrow(self, event: Input.Changed) -> None:
        typed = one_line(event.value)
        query = fold(typed)
        matches = self._matches(query)
        options = [option for _, option in matches]
        ranks = [rank for rank, _ in matches]
        if self._invent and query and _EXACT not in ranks:
            close = [option for rank, option in matches if rank < _LOOSE]
            close += [option for option in self._guessed(typed) if option not in close]
            loose = [option for option in options if option not in close]
            options = [*close, self._invent(typed), *loose]
        self._table.show(options, "Nothing matches.", 0)

    def _guessed(self, typed: str) -> list[Option[T]]:
        if not self._guess:
            return []
        values = self._guess(typed)
        return [option for option in self._options if option.value in values]

    def _matches(self, query: str) -> list[tuple[int, Option[T]]]:
        """The options that match, each with its rank, the best first."""
        matches = []
        for name, option in zip(self._names, self._options, strict=True):
            rank = match_rank(query, name)
            if rank is not None:
                matches.append((rank, option))
        if query:
            matches.sort(key=lambda match: match[0])
        return matches

    def on_key(self, event: events.Key) -> None:
        self._table.steer(event)

    @on(Input.Submitted)
    @on(Table.Chosen)
    def _picked(self) -> None:
        option = self._table.current
        if not option:
            return
        if self._closes_first:
            self.action_cancel()
        self.finish(option.value)
