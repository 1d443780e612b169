"""`config.yaml`: settings, with unknown keys and comments kept."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import limits
from dossier_core.model.errors import DossierError, invalid
from dossier_core.store import cache, files

# YAML is slow to import, and a listing needs none while the settings are remembered.
if TYPE_CHECKING:
    from dossier_core.store.yamltext import YamlText

SCHEMA_VERSION = 3


class Config(NamedTuple):
    schema_version: int = 0
    token_target: int = 100_000
    save_reminder_turns: int = 10
    quiet_days: int = 14
    monitor_days: int = 1
    claude_command: str = "claude"
    step_seconds: int = 900
    theme: str = "dossier-dark"
    me: str = ""


def _load(path: Path) -> tuple[str, "YamlText"]:
    from dossier_core.store import frontmatter
    from dossier_core.store.yamltext import YamlError, YamlText

    limits.BODY.check(path.stat().st_size if path.exists() else 0)
    raw = frontmatter.decoded(path.read_bytes(), path) if path.exists() else ""
    try:
        return raw, YamlText(raw.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    except YamlError as error:
        raise invalid(f"{path}, line {error.line}: {error.cause}") from None


def remembered(path: Path, signature: files.Signature | None, memo: Path) -> Config:
    """As `read`, through a file that keeps the last answer."""
    key = (signature, SCHEMA_VERSION, tuple(Config()))
    if (known := cache.load(memo)) and known[0] == key:
        return Config._make(known[1])
    config = read(path)
    if memo.parent.is_dir():
        cache.save(memo, (key, tuple(config)))
    return config


def read(path: Path) -> Config:
    from dossier_core.store.yamltext import text_of

    yaml = _load(path)[1]
    settings: list[object] = []
    for key, default in Config._field_defaults.items():
        text = text_of(yaml.values.get(key))
        if text and isinstance(default, int):
            if not (digits := text.replace("_", "").replace(",", "")).isdecimal():
                raise invalid(
                    f'{path}, line {yaml.line_of(key)}: {key} must be a whole number, not "{text}".'
                )
            settings.append(int(digits))
        else:
            settings.append(text or default)
    config = Config._make(settings)
    if config.schema_version > SCHEMA_VERSION:
        raise DossierError(
            "unsupported_schema",
            f"{path} has schema_version {config.schema_version}, which is newer than this Dossier "
            f"understands ({SCHEMA_VERSION}). Upgrade Dossier to open this store.",
        )
    return config


def update(path: Path, changes: Mapping[str, object]) -> None:
    from dossier_core.store.yamltext import YamlError

    raw, yaml = _load(path)
    try:
        text = yaml.edited(changes).text
    except YamlError as error:
        raise invalid(f"{path}, line {error.line}: {error.cause}") from None
    mark = "\ufeff" if raw.startswith("\ufeff") else ""
    newline = "\r\n" if "\r\n" in raw else "\r" if "\r" in raw else "\n"
    files.write(path, mark + text.replace("\n", newline))
