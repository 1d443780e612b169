"""Cutting a long text into replies that a client shows whole."""

import json

PAGE_CHARACTERS = 150_000
# Claude Code measures the JSON reply in UTF-16 units and can be limited to 200,000 of them.
_ENCODED_UNITS = 175_000


def page_spans(text: str) -> list[tuple[int, int]]:
    """Consecutive spans that cover the text, ending at line ends where they can."""
    spans: list[tuple[int, int]] = []
    start = 0
    while True:
        end = min(start + PAGE_CHARACTERS, len(text))
        units = _units(text[start:end])
        while units > _ENCODED_UNITS:
            end = start + (end - start) * _ENCODED_UNITS // units - 1
            units = _units(text[start:end])
        if end == len(text):
            return [*spans, (start, end)]
        last_line_end = text.rfind("\n", (start + end) // 2, end)
        if last_line_end >= 0:
            end = last_line_end + 1
        spans.append((start, end))
        start = end


def _units(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode("utf-16-le")) // 2
