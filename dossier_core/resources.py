"""Finds the bundled styles and assets, in a wheel or in a checkout."""

from pathlib import Path


def _bundle() -> Path:
    package = Path(__file__).parent
    in_wheel = package / "_data"
    if in_wheel.is_dir():
        return in_wheel
    return package.parent


_ROOT = _bundle()
STYLES = _ROOT / "styles"
ASSETS = _ROOT / "assets"


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
