"""Choices that the app keeps in `config.yaml` for its person."""

from dossier_core.service.context import Context
from dossier_core.store import config


def set_theme(ctx: Context, theme: str) -> None:
    if theme != ctx.store.config.theme:
        config.update(ctx.store.config_path, {"theme": theme})
