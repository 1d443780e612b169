"""Length as Claude Code measures it, which is what its caps on a hook's output count."""


def units(text: str) -> int:
    """UTF-16 code units: an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2
