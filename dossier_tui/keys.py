"""Key bindings. The footer, the help screen, the palette and the key reference are all read from them."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType
from textual.keys import format_key

_NAMES = {
    "escape": "esc",
    "enter": "enter",
    "space": "space",
    "shift+tab": "shift+tab",
    "delete": "del",
}


def key(
    keys: str, action: str, label: str, tooltip: str, *, show: bool = False, priority: bool = True
) -> Binding:
    """A priority binding is handled before the next key is read, so fast typing reaches the dialog that it opens."""
    return Binding(keys, action, label, show=show, tooltip=tooltip, id=action, priority=priority)


CITATION_KEYS = (
    key("tab", "citation(1)", "citation", "Move to the next citation", show=True),
    key("shift+tab", "citation(-1)", "previous citation", "Move to the previous citation"),
)
TYPING_HELP_KEY = key(
    "f1", "help", "help", "Show every key of this screen"
)  # where "?" would be typed
UNDO_KEY = key("u", "undo", "undo", "Undo the last thing that you did", show=True)
BRIEF_KEY = key("ctrl+o", "brief", "1:1", "Open this lead's brief for a one-on-one", show=True)


def key_name(keys: str, *, every: bool = False) -> str:
    names = [
        _NAMES.get(name) or (name if "+" in name else format_key(name)) for name in keys.split(",")
    ]
    return " ".join(names) if every else names[0].replace("ctrl+", "^")


def declared(*owners: type) -> list[Binding]:
    """The described bindings of these classes and their bases, the most specific first."""
    found: dict[str, Binding] = {}
    for owner in owners:
        for base in owner.__mro__:
            bindings: Iterable[BindingType] = vars(base).get("BINDINGS", ())
            for binding in bindings if base.__module__.startswith("dossier_tui") else ():
                if isinstance(binding, Binding) and binding.id:
                    found.setdefault(binding.id, binding)
    return list(found.values())
