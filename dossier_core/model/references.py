"""Three kinds of text that name a dossier, kept apart so that mypy sees one used for another."""

from typing import NewType, TypeAlias

# As a person or an agent gave it: a slug, an id or, for a read, a name. It may name nothing or
# several dossiers, and must never be put into a path. Only `Store.locate` makes a folder of it.
Ref: TypeAlias = str

# A folder's path within the store, as the directory spells it: `pricing` or `archive/pricing`.
# It is unique, and is the key for whatever is kept by dossier.
FolderName = NewType("FolderName", str)

# The last part of a folder's name. It is what people are shown, and what they type as a `Ref`.
Slug = NewType("Slug", str)


def slug_of(folder: FolderName) -> Slug:
    return Slug(folder.rpartition("/")[2])
