"""Going from a topic to Claude Code, and seeing on return what has changed."""

import asyncio
from contextlib import nullcontext
from typing import Any, cast

from textual import getters
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from dossier_core.claude.launching import Launch, prepare
from dossier_core.model.date_format import change_text
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.text import printable
from dossier_core.service import working
from dossier_core.service.working import Changes, Mark
from dossier_tui import tmux
from dossier_tui.keys import key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.history import HistoryScreen
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.terminal import run_client
from dossier_tui.widgets.lines import DiffView
from dossier_tui.wording import prose

_WINDOW_SECONDS = 1.0  # between looks at whether a tmux window is still open
_NOT_IN_THE_DEMO = (
    "The demo does not start Claude Code: this store is thrown away when you quit, and the work "
    "would go with it. Run `dossier init`, then `dossier`, to work on topics of your own."
)


class _Starting:
    """Whether a start is under way, so that a key pressed twice starts one client."""

    now = False


async def resume(shell: Shell, topic: Topic) -> None:
    _begin(shell, topic, new=False)


async def start_afresh(shell: Shell, topic: Topic) -> None:
    _begin(shell, topic, new=True)


def _begin(shell: Shell, topic: Topic, *, new: bool) -> None:
    if shell.status.sample:
        shell.tell(_NOT_IN_THE_DEMO, "warning")
        return
    starting = shell.kept(_Starting)

    async def work() -> None:
        try:
            await _work(shell, topic, new=new)
        finally:
            starting.now = False

    if not starting.now:
        starting.now = True
        shell.spawn(work())


async def _work(shell: Shell, topic: Topic, *, new: bool) -> None:
    if tmux.is_inside() and not new:
        bound = await shell.service.run(working.session_ids, topic.folder)
        pane = await asyncio.to_thread(tmux.pane_of, bound)
        if pane:  # two clients must not run one session
            await asyncio.to_thread(tmux.go_to, pane)
            return
    launch, warnings, _ = await shell.service.run(prepare, topic.folder, new=new)
    before = await shell.service.run(working.mark, topic.folder)
    if tmux.is_inside():
        await _in_window(shell, launch, before)
        for warning in warnings:
            shell.tell(warning, "warning")
        return

    app = cast(App[Any], shell)
    code = await _in_this_terminal(app, launch, heading="\n".join([*warnings, launch.summary]))
    for warning in warnings:
        shell.tell(warning, "warning")
    if code:
        advice = f"`dossier work {launch.slug}` shows what it prints."
        shell.tell(f"Claude Code exited with status {code}. {advice}", "warning")
    changes = await shell.service.run(working.changes_since, before)
    if changes.diff:
        await app.push_screen(ChangesScreen(changes))
    else:
        shell.tell(changes.summary)


async def _in_this_terminal(app: App[Any], launch: Launch, heading: str) -> int:
    terminal = nullcontext() if app.is_headless else app.suspend()
    outcome: int | DossierError
    # A repaint while the terminal is away would deadlock.
    with app.batch_update(), terminal:
        if not app.is_headless:
            print(printable(heading), flush=True)
        try:
            outcome = await run_client(launch)
        except DossierError as error:
            outcome = error  # Textual does not take the terminal back after an exception
    app.refresh(layout=True)
    if isinstance(outcome, DossierError):
        raise outcome
    return outcome


async def _in_window(shell: Shell, launch: Launch, before: Mark) -> None:
    await asyncio.to_thread(tmux.open_window, launch)
    shell.report(f"Claude Code is on {launch.name} in a new tmux window")
    follow = _report_when_closed(shell, launch.session_id, before)
    shell.spawn(follow, replacing=f"long-window-{launch.session_id}")


async def _report_when_closed(shell: Shell, session_id: str, before: Mark) -> None:
    """No page opens, since the person may be in the middle of something else by then."""
    while await asyncio.to_thread(tmux.pane_of, [session_id]):
        await asyncio.sleep(_WINDOW_SECONDS)
    changes = await shell.service.run(working.changes_since, before)
    shell.tell(f"Claude Code has closed. {changes.summary}")
    shell.report(changes.summary)


class ChangesScreen(DetailPage):
    DEFAULT_CSS = stylesheet("work")
    AUTO_FOCUS = "DiffView"
    BINDINGS = [key("h", "history", "history", "Show the history", show=True)]
    view = getters.query_one(DiffView)

    def __init__(self, changes: Changes) -> None:
        super().__init__(changes.folder, changes.name)
        self._changes = changes

    def content(self) -> ComposeResult:
        with VerticalScroll(id="events", can_focus=False):
            yield Static()
        yield DiffView()

    def concerns(self, change: Change) -> bool:
        return False

    async def load(self) -> None:
        changes = self._changes
        self.set_title("What changed")
        lines = [
            f"{event.ts.astimezone():%R} {event.who}: {'; '.join(map(change_text, event.changes))}"
            for event in changes.events
        ]
        if changes.other_topics:
            lines.append(f"Also changed: {', '.join(changes.other_topics)}")
        self.query_one("#events Static", Static).update(prose("\n".join(lines)))
        *_file_names, hunks = changes.diff.split("\n", 2)
        self.view.show(hunks)

    async def action_history(self) -> None:
        await self.open(HistoryScreen(self.folder, self.topic_name))
