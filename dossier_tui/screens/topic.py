"""A topic as it is on screen, which is what a key acts on."""

from typing import NamedTuple

from dossier_core.model.fields import Fields


class Topic(NamedTuple):
    folder: str
    revision: str
    fields: Fields
