"""The person's own keys: `keys:` in config.yaml gives a binding, by its id, other keys.

An entry that cannot be used is left out with a warning, and its binding keeps the default.
"""

import pkgutil
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module

from textual.app import App
from textual.binding import Binding
from textual.screen import Screen

from dossier_core.model.notices import Notice
from dossier_core.model.text import printable
from dossier_tui.key_spelling import UnknownKeyError, read_keys
from dossier_tui.keys import default_bindings, key_name, our_bindings, use_keymap

_SCREENS_PACKAGE = "dossier_tui.screens"
_WARNING_SECONDS = 20
# What lists, texts and fields need on every screen, and the two ways out.
_FIXED_KEYS = {
    **dict.fromkeys(("up", "down", "j", "k", "pageup", "pagedown", "home", "end"), "moving"),
    "backspace": "typing",
    "ctrl+c": "quitting",
    "ctrl+q": "quitting",
}

_Chosen = dict[str, list[str]]  # keys by binding id


@dataclass(frozen=True)
class _Clash:
    binding_id: str
    key: str
    used_for: str


def apply_keymap(app: App[None], keys: Mapping[str, object]) -> list[Notice]:
    """Put the usable entries in force. The warnings about the rest are shown, and returned."""
    keymap, warnings = checked_keymap(keys)
    use_keymap(keymap)
    if keymap:
        app.set_keymap(keymap)
    for warning in warnings:
        app.notify(printable(warning), severity="warning", markup=False, timeout=_WARNING_SECONDS)
    return warnings


def checked_keymap(keys: Mapping[str, object]) -> tuple[dict[str, str], list[Notice]]:
    """The usable entries as Textual takes them, and a warning for each of the others."""
    if not keys:  # so that only those who remap wait for every screen to be imported
        return {}, []
    screens = screens_with_keys()
    chosen, warnings = _read_entries(keys, known_ids=default_bindings(*screens))
    # A binding that falls back on its default may clash anew, so look again after each.
    while clash := _first_clash(chosen, screens):
        del chosen[clash.binding_id]
        shown_key = key_name(clash.key, every=True)
        warnings.append(_refusal(clash.binding_id, f"{shown_key} is used for {clash.used_for}"))
    keymap = {binding_id: ",".join(names) for binding_id, names in chosen.items()}
    return keymap, warnings


def screens_with_keys() -> list[type]:
    """Every screen that has a binding with an id. This imports them all."""
    package = import_module(_SCREENS_PACKAGE)
    screens: list[type] = []
    for module in pkgutil.walk_packages(package.__path__, prefix=f"{_SCREENS_PACKAGE}."):
        for value in vars(import_module(module.name)).values():
            is_screen = isinstance(value, type) and Screen in value.__mro__
            if is_screen and value not in screens and default_bindings(value):
                screens.append(value)
    return screens


def _read_entries(
    keys: Mapping[str, object], known_ids: Collection[str]
) -> tuple[_Chosen, list[Notice]]:
    ids = {_loosely(binding_id): binding_id for binding_id in known_ids}
    chosen: _Chosen = {}
    warnings = []
    for written_id, written_keys in keys.items():
        binding_id = ids.get(_loosely(written_id))
        if binding_id is None:
            warnings.append(_unknown_id(written_id, ids))
            continue
        try:
            chosen[binding_id] = read_keys(written_keys)
        except UnknownKeyError as error:
            warnings.append(_refusal(binding_id, str(error)))
    return chosen, warnings


def _loosely(binding_id: object) -> str:
    """An id without what people vary: `Edit("next-action")` is `edit('next_action')`."""
    return re.sub(r"""['"_ ]|-(?!\d)""", "", str(binding_id)).lower()


def _unknown_id(written_id: str, ids: Mapping[str, str]) -> Notice:
    nearest = get_close_matches(_loosely(written_id), ids, n=1)
    advice = "docs/keys.md lists the ids."
    if nearest:
        advice = f"Did you mean {ids[nearest[0]]}?"
    return Notice("not_found", f"config.yaml, keys: nothing has the id {written_id}. {advice}")


def _refusal(binding_id: str, reason: str) -> Notice:
    return Notice("left_out", f"config.yaml, keys: {binding_id} keeps its default, as {reason}.")


def _first_clash(chosen: _Chosen, screens: Sequence[type]) -> _Clash | None:
    """Of two entries that want one key, the later gives way."""
    for binding_id in reversed(chosen):
        owners = [screen for screen in screens if binding_id in default_bindings(screen)]
        for name in chosen[binding_id]:
            used_for = _other_use(name, binding_id, owners, chosen)
            if used_for:
                return _Clash(binding_id=binding_id, key=name, used_for=used_for)
    return None


def _other_use(name: str, binding_id: str, owners: Sequence[type], chosen: _Chosen) -> str | None:
    """What else a key does on the screens that have this binding."""
    for screen in owners:
        if name in default_bindings(screen)[binding_id].key.split(","):
            continue  # it had the key first
        if name in _FIXED_KEYS:
            return _FIXED_KEYS[name]
        for other in our_bindings(screen):
            if other.id != binding_id and name in _keys_of(other, chosen):
                return other.id or other.action
    return None


def _keys_of(binding: Binding, chosen: _Chosen) -> list[str]:
    if binding.id in chosen:
        return chosen[binding.id]
    return binding.key.split(",")
