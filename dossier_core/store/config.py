"""`config.yaml`: settings, with unknown keys and comments kept."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dossier_core.model import limits
from dossier_core.model.date_format import FORMATS, NOT_CHOSEN
from dossier_core.model.errors import DossierError, invalid
from dossier_core.store import cache, files

# YAML is slow to import, and a listing needs none while the settings are remembered.
if TYPE_CHECKING:
    from dossier_core.store.yamltext import YamlText

SCHEMA_VERSION = 3
_BYTE_ORDER_MARK = "\ufeff"


class Config(NamedTuple):
    """A new setting is a line at the end. Its default's type picks its reader from `_READERS`."""

    schema_version: int = 0
    token_target: int = 100_000
    save_reminder_turns: int = 10
    quiet_days: int = 14
    monitor_days: int = 1
    claude_command: str = "claude"
    step_seconds: int = 900
    theme: str = "dossier-dark"
    me: str = ""
    keys: Mapping[str, str] = {}  # from a binding's id to its keys, joined by commas
    mask_secrets: bool = True
    secret_patterns: tuple[str, ...] = ()  # regular expressions, besides those built in
    chase_days: int = 3
    sync_seconds: int = 60
    language: str = "english"  # of the words in Latin script, for search
    sort: str = "priority"  # of the dashboard
    group: str = "none"
    date_format: str = NOT_CHOSEN


class _Setting(NamedTuple):
    """One that the file gives a value."""

    name: str
    value: object  # text, a list or a mapping, as YAML has it
    text: str  # the value as text, whichever it is
    place: str  # the file and the line

    def must_be(self, expected: str) -> DossierError:
        return invalid(f'{self.place}: {self.name} must be {expected}, not "{self.text}".')


def _text(setting: _Setting) -> str:
    return setting.text


def _whole_number(setting: _Setting) -> int:
    digits = setting.text.replace("_", "").replace(",", "")
    if not digits.isdecimal():
        raise setting.must_be("a whole number")
    return int(digits)


def _texts_by_name(setting: _Setting) -> dict[str, str]:
    """A list is joined by commas."""
    if not isinstance(setting.value, dict):
        raise setting.must_be("indented lines of the form `name: value`")
    texts = {}
    for name, value in setting.value.items():
        items = value if isinstance(value, list) else [value]
        if not items or not all(isinstance(item, str) and item.strip() for item in items):
            raise invalid(
                f"{setting.place}: {name} under {setting.name} must be a value or a list of values."
                " Put a symbol in quotes."
            )
        texts[name] = ",".join(item.strip() for item in items)
    return texts


def _switch(setting: _Setting) -> bool:
    word = setting.text.lower()
    if word in ("true", "yes", "on"):
        return True
    if word in ("false", "no", "off"):
        return False
    raise setting.must_be("true or false")


def _patterns(setting: _Setting) -> tuple[str, ...]:
    from dossier_core.model.secret_patterns import fault_in

    items = setting.value if isinstance(setting.value, list) else [setting.value]
    patterns = []
    for item in items:
        if not isinstance(item, str):
            raise setting.must_be("a list of regular expressions, each in single quotes")
        fault = fault_in(item)
        if fault:
            raise invalid(f"{setting.place}: '{item}' under {setting.name} {fault}.")
        patterns.append(item)
    return tuple(patterns)


def _date_format(setting: _Setting) -> str:
    for name in FORMATS:
        if setting.text.upper() in (name, f"{name}/YY", f"{name}/YYYY"):
            return name
    raise setting.must_be(f"one of {', '.join(FORMATS)}")


_OWN_READERS: Mapping[str, Callable[[_Setting], object]] = {"date_format": _date_format}
_READERS: Mapping[type, Callable[[_Setting], object]] = {
    str: _text,
    int: _whole_number,
    dict: _texts_by_name,
    bool: _switch,
    tuple: _patterns,
}


def remembered(path: Path, signature: files.Signature | None, memo: Path) -> Config:
    """As `read`, through a file that keeps the last answer."""
    key = (signature, SCHEMA_VERSION, Config._field_defaults)
    remembered_key, settings = cache.load(memo) or (None, {})
    if remembered_key == key:
        return Config(**settings)
    config = read(path)
    if memo.parent.is_dir():
        cache.save(memo, (key, config._asdict()))
    return config


def read(path: Path) -> Config:
    from dossier_core.store.yamltext import text_of

    yaml = _parsed(_content_of(path), path)
    settings: dict[str, Any] = {}
    for name, default in Config._field_defaults.items():
        value = yaml.values.get(name)
        text = text_of(value)
        if text:
            place = f"{path}, line {yaml.line_of(name)}"
            reader = _OWN_READERS.get(name) or _READERS[type(default)]
            settings[name] = reader(_Setting(name=name, value=value, text=text, place=place))
    config = Config(**settings)
    if config.schema_version > SCHEMA_VERSION:
        raise DossierError(
            "unsupported_schema",
            f"{path} has schema_version {config.schema_version}, which is newer than this Dossier "
            f"understands ({SCHEMA_VERSION}). Upgrade Dossier to open this store.",
        )
    return config


def update(path: Path, changes: Mapping[str, object]) -> None:
    """Set some keys. The file keeps its line ends and its byte-order mark."""
    from dossier_core.store.yamltext import YamlError

    content = _content_of(path)
    try:
        edited = _parsed(content, path).edited(changes).text
    except YamlError as error:
        raise invalid(f"{path}, line {error.line}: {error.cause}") from None
    edited = edited.replace("\n", _newline_in(content))
    if content.startswith(_BYTE_ORDER_MARK):
        edited = _BYTE_ORDER_MARK + edited
    files.write(path, edited)


def _content_of(path: Path) -> str:
    from dossier_core.store import frontmatter

    if not path.exists():
        return ""
    limits.BODY.check(path.stat().st_size)
    return frontmatter.decoded(path.read_bytes(), path)


def _parsed(content: str, path: Path) -> "YamlText":
    from dossier_core.store.yamltext import YamlError, YamlText

    text = content.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n")
    try:
        return YamlText(text)
    except YamlError as error:
        raise invalid(f"{path}, line {error.line}: {error.cause}") from None


def _newline_in(content: str) -> str:
    if "\r\n" in content:
        return "\r\n"
    if "\r" in content:
        return "\r"
    return "\n"
