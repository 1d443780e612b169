"""A topic as it is on screen, which is what a key acts on."""

from typing import NamedTuple

from dossier_core.model.fields import Fields
from dossier_core.model.references import FolderName


class Topic(NamedTuple):
    folder: FolderName
    revision: str
    fields: Fields
    untriaged: bool = False
