"""Key bindings. The footer, the help screen, the palette and the key reference are read from them.

`keymap.py` checks the keys that the person has chosen instead, and hands them to `use_keymap`.
"""

from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.keys import format_key

_NAMES = {"escape": "esc", "enter": "enter", "space": "space", "delete": "del"}

# Keys by binding id. A process has one app, and hints are worded where it is not at hand.
_keymap: dict[str, str] = {}


def key(
    keys: str, action: str, label: str, tooltip: str, *, show: bool = False, priority: bool = True
) -> Binding:
    """A binding whose id is its action.

    One with priority is handled before the next key is read, so fast typing reaches the dialog
    that it opens.
    """
    return Binding(keys, action, label, show=show, tooltip=tooltip, id=action, priority=priority)


CITATION_KEYS = (
    key("tab", "citation(1)", "citation", "Move to the next citation or link", show=True),
    key("shift+tab", "citation(-1)", "previous citation", "Move to the previous citation or link"),
)
# For a screen on which "?" would be typed.
TYPING_HELP_KEY = key("f1", "help", "help", "Show every key of this screen")
UNDO_KEY = key("u", "undo", "undo", "Undo the last thing that you did", show=True)
HIDE_KEY = key("ctrl+l", "hide_private", "hide private", "Hide or show all that is private")
BRIEF_KEY = key("ctrl+o", "brief", "1:1", "Open this lead's brief for a one-on-one", show=True)


def use_keymap(keymap: Mapping[str, str]) -> None:
    """From now on, show these keys in place of the defaults."""
    _keymap.clear()
    _keymap.update(keymap)


def is_remapped_key(name: str) -> bool:
    """Whether the person has given this key to some binding."""
    return any(name in keys.split(",") for keys in _keymap.values())


def key_name(keys: str, *, every: bool = False) -> str:
    """The first of a binding's keys in short, or all of them in full."""
    names = [_full_name(name) for name in keys.split(",")]
    if every:
        return " ".join(names)
    return names[0].replace("ctrl+", "^")


def hint_key(binding_id: str, default: str) -> str:
    """The key to name in a sentence: `default`, unless the person has chosen another."""
    if binding_id not in _keymap:
        return default
    first_key = _keymap[binding_id].split(",")[0]
    return _full_name(first_key)


def _full_name(name: str) -> str:
    if "+" in name:
        return name
    return _NAMES.get(name) or format_key(name)


def our_bindings(owner: type) -> Iterator[Binding]:
    """What a class and its bases bind, the most specific first, without Textual's own keys."""
    for base in owner.__mro__:
        if not base.__module__.startswith("dossier_tui"):
            continue
        for binding in vars(base).get("BINDINGS", ()):
            if isinstance(binding, Binding):
                yield binding


def default_bindings(*owners: type) -> dict[str, Binding]:
    """The described bindings of these classes by id, as they are without a keymap."""
    found: dict[str, Binding] = {}
    for owner in owners:
        for binding in our_bindings(owner):
            if binding.id:
                found.setdefault(binding.id, binding)
    return found


def declared(*owners: type) -> list[Binding]:
    """The described bindings of these classes, each with the keys that it has now."""
    return [
        binding.with_key(_keymap.get(binding_id, binding.key))
        for binding_id, binding in default_bindings(*owners).items()
    ]
