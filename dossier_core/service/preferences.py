"""Choices that the app keeps in `config.yaml` for its person."""

from dossier_core.model.arranging import GROUPS, Sort, View
from dossier_core.model.fields import choice
from dossier_core.service.context import Context
from dossier_core.store import config


def set_theme(ctx: Context, theme: str) -> None:
    if theme != ctx.store.config.theme:
        config.update(ctx.store.config_path, {"theme": theme})


def view(ctx: Context) -> View:
    """How the dashboard is sorted and grouped."""
    settings = ctx.store.config
    return View(sort=Sort.read(settings.sort), group=choice("group", settings.group, GROUPS))


def set_view(ctx: Context, chosen: View) -> None:
    config.update(ctx.store.config_path, {"sort": chosen.sort.text, "group": chosen.group})
