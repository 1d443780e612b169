"""A saved web page."""

from pathlib import Path

from bs4.dammit import EncodingDetector

from dossier_core.extract import Extracted, charsets, markup, unreadable
from dossier_core.model.text import ended, one_line


def _declared_charset(data: bytes) -> str | None:
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    if declared and declared.startswith("utf-16"):
        return "utf-8"  # real UTF-16 could not have been read as ASCII to find this
    return declared


def read(path: Path) -> Extracted:
    data = path.read_bytes()
    decoded = charsets.decode(data, _declared_charset(data))
    if "\0" in decoded.text:
        raise unreadable.damaged(path.name, "a web page")
    page = markup.parse(decoded.text)
    heading = page.select_one("head > title") or page.select_one("h1")
    title = ""
    if heading:
        title = one_line(heading.get_text())
    text = markup.as_text(page)
    if not text:
        raise unreadable.refusal(
            f"{path.name} has no text. If scripts draw the page, print it to PDF from a browser."
        )
    if title not in one_line(text):
        text = f"# {title}\n\n{text}"
    warnings = []
    if decoded.is_doubtful:
        warnings.append(charsets.doubt(path.name))
    return Extracted(text=ended(text), title=title, warnings=warnings)
