"""Choices that the app keeps in `config.yaml` for its person."""

from typing import TYPE_CHECKING

from dossier_core.model.fields import choice
from dossier_core.service.context import Context
from dossier_core.store import config

if TYPE_CHECKING:  # every command loads this module
    from dossier_core.model.arranging import View


def set_theme(ctx: Context, theme: str) -> None:
    if theme != ctx.store.config.theme:
        config.update(ctx.store.config_path, {"theme": theme})


def view(ctx: Context) -> "View":
    """How the dashboard is sorted and grouped."""
    settings = ctx.store.config
    from dossier_core.model.arranging import GROUPS, Sort, View

    return View(sort=Sort.read(settings.sort), group=choice("group", settings.group, GROUPS))


def set_view(ctx: Context, chosen: "View") -> None:
    config.update(ctx.store.config_path, {"sort": chosen.sort.text, "group": chosen.group})
