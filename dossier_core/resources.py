"""Finds the bundled styles and assets, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent

STYLES = _ROOT / "styles"
ASSETS = _ROOT / "assets"


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
