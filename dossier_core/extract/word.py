"""A Word document, with its notes, comments, headers and footers."""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup

from dossier_core.extract import Extracted, markup, unreadable, zips
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.text import count, ended, one_line

# Word wraps both its old format and a locked document in this container.
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_STYLES = """
comment-reference => sup
p[style-name='Title'] => h1:fresh
"""
_MEDIA = re.compile(r"(?:^|/)(?:media|embeddings|fonts)/")
_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")
_NOT_READ = {
    "chart": re.compile(r"word/charts/chart\d*\.xml"),
    "diagram": re.compile(r"word/diagrams/data\d*\.xml"),
    "embedded file": re.compile(r"word/(?:embeddings/(?!Microsoft_Excel)[^/]+|afchunk[^/]*)"),
}


def _refuse_other_formats(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) != _COMPOUND_FILE:
            return
        if _ENCRYPTED in file.read():
            raise unreadable.locked(path.name)
    raise unreadable.refusal(
        f"{path.name} is a Word file in the old format, despite its name. Save it as .docx or PDF."
    )


def _check_size(package: ZipFile, name: str) -> None:
    parts = zips.entries(package, name, if_oddly_packed="Save it again as .docx or PDF.")
    # Parsed, XML takes many times its size in memory.
    text = limits.Limit(f"Unpacked, the text of {name}", 64 << 20, "64 MB", "artifact_too_large")
    text.check(sum(part.file_size for part in parts if not _MEDIA.search(part.filename)))


def _margins(package: ZipFile) -> list[str]:
    lines = []
    for part in package.infolist():
        margin = _MARGIN.fullmatch(part.filename)
        if not margin:
            continue
        for paragraph in ElementTree.fromstring(zips.unpack(package, part)).iterfind(".//{*}p"):
            pieces = [
                piece.text or " " for piece in paragraph.iterfind(".//{*}r/*") if _shows(piece)
            ]
            words = one_line("".join(pieces))
            if any(letter.isalpha() for letter in words):
                lines.append(f"[{margin[1]}] {words}")
    return list(dict.fromkeys(lines))


def _shows(piece: ElementTree.Element) -> bool:
    return piece.tag.endswith(("}t", "}tab", "}br"))


def _left_out(package: ZipFile, name: str, has_equations: bool) -> list[Notice]:
    things = []
    for noun, pattern in _NOT_READ.items():
        parts = [part for part in package.namelist() if pattern.fullmatch(part)]
        if parts:
            things.append(count(len(parts), noun))
    if has_equations:
        things.append("equations")
    if not things:
        return []
    return [Notice("left_out", f"Not read from {name}: {', '.join(things)}.")]


def _convert(path: Path) -> tuple[str, list[str], list[Notice]]:
    with ZipFile(path) as package, path.open("rb") as file:
        _check_size(package, path.name)
        converted = mammoth.convert_to_html(
            file,
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
        has_equations = any("oMath" in note.message for note in converted.messages)
        return converted.value, _margins(package), _left_out(package, path.name, has_equations)


def read(path: Path) -> Extracted:
    _refuse_other_formats(path)
    try:
        html, margins, warnings = _convert(path)
    except (DossierError, PermissionError):
        raise
    except Exception as error:  # mammoth has no error of its own for a malformed document
        raise unreadable.damaged(path.name, "a Word document") from error
    page = BeautifulSoup(html, "html.parser")
    if not page.get_text().strip():
        raise unreadable.refusal(
            f"{path.name} has no text. If it holds scans, run it through an OCR tool first."
        )
    for way_back in page.select('a[href*="-ref-"][href^="#"]'):
        way_back.extract()
    for image in page.select("img:not([alt])"):
        image.replace_with("[image]")
    opening = page.find()
    title = ""
    if opening and opening.name == "h1":
        title = one_line(opening.get_text())
    text = "\n\n".join([markup.as_text(page), *margins])
    return Extracted(text=ended(text), title=title, warnings=warnings)
