"""The screens that are imported when first opened, and the keys that lead to features.

To add a feature, write its module in this package and give it a row in `PAGE_KEYS` or
`TOPIC_KEYS`. Help, the palette, the footer, remapping and the key reference follow from that.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from textual.binding import Binding
from textual.screen import Screen

from dossier_core.model.leads import Scope
from dossier_core.model.references import FolderName
from dossier_tui.keys import key
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")
AnyScreen: TypeAlias = Screen[Any]


@dataclass(frozen=True)
class Lazy(Generic[Arguments, Made]):
    """A class or a function in a module of this package, which is imported at the first call."""

    module: str
    name: str

    def load(self) -> Callable[Arguments, Made]:
        module = import_module(f"{__package__}.{self.module}")
        found: Callable[Arguments, Made] = getattr(module, self.name)
        return found

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Made:
        return self.load()(*args, **kwargs)


@dataclass(frozen=True)
class FeatureKey:
    keys: str
    id: str  # by which `config.yaml` remaps it
    label: str
    tooltip: str
    show: bool = False  # in the footer

    def binding(self, action: str) -> Binding:
        call = f"{action}({self.id!r})"
        return replace(key(self.keys, call, self.label, self.tooltip, show=self.show), id=self.id)


@dataclass(frozen=True, kw_only=True)
class PageKey(FeatureKey):
    """A key of every page."""

    opens: Lazy[[], AnyScreen]


@dataclass(frozen=True, kw_only=True)
class TopicKey(FeatureKey):
    """A key that acts on the topic under the cursor. It has one of `opens` and `does`."""

    # A `DetailPage`, which is given the topic's folder and name.
    opens: Lazy[[FolderName, str], AnyScreen] | None = None
    # An async function. If it answers a screen, such as a dialog, that is opened.
    does: Lazy[[Shell, Topic], Awaitable[AnyScreen | None]] | None = None


PAGE_KEYS = (
    PageKey(
        "exclamation_mark",
        "needs_you",
        "needs you",
        "List everything that waits for your decision",
        opens=Lazy("needs_you", "NeedsYouScreen"),
    ),
    PageKey(
        "ctrl+y",
        "today",
        "today",
        "Show what needs you today",
        opens=Lazy("today", "TodayScreen"),
    ),
    PageKey(
        "Z",
        "redact",
        "redact",
        "Remove a secret from everywhere in the store",
        opens=Lazy("redact", "RedactScreen"),
    ),
)

TOPIC_KEYS = (
    TopicKey(
        "m",
        "merge",
        "merge",
        "Merge with another topic",
        show=True,
        does=Lazy("filing", "begin_merge"),
    ),
    TopicKey("A", "ask", "ask", "Add an ask", does=Lazy("ask_dialog", "begin_ask")),
    TopicKey(
        "E",
        "export",
        "export",
        "Export for someone without Dossier",
        does=Lazy("export", "begin_export"),
    ),
    TopicKey(
        "V",
        "private",
        "private",
        "Make the topic private, or no longer so",
        does=Lazy("private", "switch_private"),
    ),
    TopicKey(
        "S",
        "share",
        "share",
        "Share with a team, or stop",
        does=Lazy("share", "begin_share"),
    ),
    TopicKey(
        "z",
        "snooze",
        "snooze",
        "Snooze the topic until a date, or bring it back",
        does=Lazy("snooze", "begin_snooze"),
    ),
    TopicKey("P", "plan", "plan", "Show the step plan", opens=Lazy("plan", "PlanScreen")),
    TopicKey("C", "chain", "chain", "Show the agent chain", opens=Lazy("chain", "ChainScreen")),
    TopicKey(
        "W",
        "work",
        "work",
        "Work on it in Claude Code, resuming its last session",
        does=Lazy("work", "resume"),
    ),
    TopicKey(
        "N",
        "work_afresh",
        "new session",
        "Work on it in a new Claude Code session",
        does=Lazy("work", "start_afresh"),
    ),
)

# Opened by screens that these import themselves, or by the landing screen, which must start fast.
BRIEF: Lazy[[Scope], AnyScreen] = Lazy("brief", "BriefScreen")
CAPTURE: Lazy[..., AnyScreen] = Lazy("capture", "capture_dialog")
COMMAND_PALETTE: Lazy[[AnyScreen], AnyScreen] = Lazy("commands", "command_palette")
CREATE_DIALOG: Lazy[[Shell, str], AnyScreen] = Lazy("filing", "create_dialog")
DASHBOARD: Lazy[[Scope], AnyScreen] = Lazy("dashboard", "DashboardScreen")
HELP: Lazy[..., AnyScreen] = Lazy("help", "HelpScreen")
PEOPLE_DIALOG: Lazy[[Shell], AnyScreen] = Lazy("person_edits", "people_dialog")
PERSON: Lazy[[str], AnyScreen] = Lazy("person", "PersonScreen")
RECALL: Lazy[..., AnyScreen] = Lazy("recall", "RecallScreen")
REVIEW: Lazy[..., AnyScreen] = Lazy("review", "ReviewScreen")
SEARCH: Lazy[[], AnyScreen] = Lazy("search", "SearchScreen")
SNOOZE_DIALOG: Lazy[..., Any] = Lazy("snooze", "SnoozeDialog")
SOURCES_DIALOG: Lazy[[Shell, str, str], AnyScreen] = Lazy("adding_sources", "sources_dialog")
SYNC: Lazy[[], AnyScreen] = Lazy("sync", "SyncScreen")

# What the first keys are likely to need. These are imported in the background after the start.
PRELOADED = (DASHBOARD, RECALL, BRIEF)
