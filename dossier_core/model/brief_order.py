"""Keeping a brief's order while the meeting goes on."""

from collections.abc import Collection, Mapping, Sequence

from dossier_core.model.brief import Item, ItemKind


def kept_in_place(
    fresh: Mapping[str, Sequence[str]],
    earlier: Sequence[Item],
    *,
    kind: ItemKind,
    existing: Collection[str],
) -> dict[str, list[str]]:
    """The ids in each part: those that had a place keep it, and new ones go last.

    `fresh` is where they would stand in a brief opened now, and `existing` all that may be shown.
    """
    parts: dict[str, list[str]] = {part: [] for part in fresh}
    placed = set()
    for item in earlier:
        if item.kind == kind and item.id in existing:
            parts[item.part].append(item.id)
            placed.add(item.id)
    for part, ids in fresh.items():
        parts[part] += [item_id for item_id in ids if item_id not in placed]
    return parts
