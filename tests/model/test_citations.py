import pytest

from dossier_core.model.citations import without_citations
from dossier_core.model.text import escaped


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two tiers [src:art_1a#L4-L9].", "Two tiers."),
        ("Two [src:art_1a], [SRC: ART_2b#L3] tiers", "Two tiers"),
        ("Two tiers ([src:art_1a]; [src:art_2b]).", "Two tiers."),
        ("Two tiers `[src:art_1a]`\r\n", "Two tiers\r\n"),
        ("- [src:art_1a] Two tiers", "- Two tiers"),
        ("Two [src:art_1a]tiers", "Two tiers"),
        ("Mistyped [src:art_1a#4, art_2b] or unbound [src:@memo]", "Mistyped or unbound"),
        (escaped("Two tiers [src:art_1a]"), "Two tiers"),
        ("A [src: the wiki](https://example.com)", "A [src: the wiki](https://example.com)"),
    ],
)
def test_citations_leave_no_trace(text, expected):
    assert without_citations(text) == expected
