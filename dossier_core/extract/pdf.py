"""A PDF's text, page by page, with its comments and filled-in fields."""

import ctypes
import re
import threading
import unicodedata
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from dossier_core.extract import Extracted, reflow, unreadable
from dossier_core.model.notices import Notice
from dossier_core.model.text import one_line

# PDFium must never run on two threads at once, even for different files. So everything of its
# is closed under this lock, and nothing is left for the garbage collector to close.
_PDFIUM = threading.Lock()
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_STAMP = 5  # words; a scanner's mark or a layer's name has no more
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\u00ad]")
_UNMAPPED = re.compile("[\0\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# What programs put when the author gave no title.
_NO_TITLE = re.compile(
    r"\(?(?:anonymous|untitled|unspecified).*|Microsoft \w+ - .*|PowerPoint Presentation"
    r"|(?:Document|Slide) ?\d*|.*\.[a-z]{3,4}|\S*[/\\:_]\S*",
    re.IGNORECASE,
)


class _Page(NamedTuple):
    text: str
    notes: list[str]
    is_picture: bool  # it shows something, of which next to nothing is text


class _Document(NamedTuple):
    pages: list[_Page]
    title: str
    attachments: list[str]


def _words(text: str) -> list[str]:
    """In a script without spaces, each character counts."""
    return re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d]+", text)


def _annotation_value(annotation: object, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, raw.FPDF_WIDESTRING), size)
    return one_line(buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0"))


def _note(annotation: object) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
        return ""
    label, key = "comment", b"Contents"
    if kind == raw.FPDF_ANNOT_WIDGET:
        label, key = "field", b"V"
    value = _annotation_value(annotation, key)
    if not value:
        return ""
    name = _annotation_value(annotation, b"T")
    if not name:
        return f"[{label}] {value}"
    return f"[{label}] {name}: {value}"


def _notes(page: pdfium.PdfPage) -> list[str]:
    notes = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        notes.append(_note(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return [note for note in notes if note]


def _is_picture(page: pdfium.PdfPage, text: str) -> bool:
    if not text.strip():
        return bool(raw.FPDFPage_CountObjects(page))
    if len(_words(text)) > _STAMP:
        return False
    width, height = page.get_size()
    covered = 0.0
    for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
    return bool(covered > width * height / 2)


def _read_page(document: pdfium.PdfDocument, index: int) -> _Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range()
        if len(_UNMAPPED.findall(text)) > len(text) / 3:  # its font does not say which letters
            text = ""
        return _Page(text=text, notes=_notes(page), is_picture=_is_picture(page, text))


def _load(path: Path) -> _Document:
    with _PDFIUM, path.open("rb") as file, closing(pdfium.PdfDocument(file)) as document:
        attachments = range(document.count_attachments())
        return _Document(
            pages=[_read_page(document, index) for index in range(len(document))],
            title=one_line(document.get_metadata_value("Title").replace("\0", "")),
            attachments=[document.get_attachment(index).get_name() for index in attachments],
        )


def _refuse_a_scan(pages: list[_Page], name: str) -> None:
    if any(page.text.strip() and not page.is_picture for page in pages):
        return
    everything = " ".join(" ".join([page.text, *page.notes]) for page in pages)
    if len(set(_words(everything))) > _STAMP:
        return
    if any(page.is_picture for page in pages):
        raise unreadable.refusal(
            f"{name} is a scan: its pages are images, with no text to read. "
            "Run it through an OCR tool, such as ocrmypdf, and use the result."
        )
    if not everything.strip():
        raise unreadable.refusal(f"{name} has no text: its pages are blank.")


def _ranges(numbers: list[int]) -> str:
    """Such as `2, 5-7`."""
    ranges = []
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = [number for _, number in run]
        if rest:
            ranges.append(f"{first}-{rest[-1]}")
        else:
            ranges.append(str(first))
    return ", ".join(ranges)


def _warnings(document: _Document, name: str) -> list[Notice]:
    warnings = []
    pictures = [number for number, page in enumerate(document.pages, 1) if page.is_picture]
    if pictures:
        which = f"Pages {_ranges(pictures)} of {name} are scans or images"
        if len(pictures) == 1:
            which = f"Page {pictures[0]} of {name} is a scan or an image"
        advice = "To read words in images, run the file through an OCR tool."
        warnings.append(Notice("left_out", f"{which}. {advice}"))
    if document.attachments:
        names = ", ".join(document.attachments)
        warnings.append(Notice("left_out", f"Attachments not read from {name}: {names}."))
    return warnings


def _text(pages: list[_Page]) -> str:
    words = reflow.vocabulary("\n".join(page.text for page in pages))
    blocks = []
    for number, page in enumerate(pages, 1):
        lines = [f"[page {number}]", *reflow.reflow(reflow.mend_hyphens(page.text, words))]
        if page.is_picture:
            lines.append("[image]")
        blocks.append("\n".join([*lines, *page.notes]) + "\n")
    text = _CONTROL.sub("", "\n".join(blocks))
    return _LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)


def read(path: Path) -> Extracted:
    try:
        document = _load(path)
    except (pdfium.PdfiumError, UnicodeError) as error:
        if isinstance(error, pdfium.PdfiumError) and error.err_code in _LOCKED:
            raise unreadable.locked(path.name) from error
        raise unreadable.damaged(path.name, "a PDF") from error
    _refuse_a_scan(document.pages, path.name)
    title = document.title
    if _NO_TITLE.fullmatch(title):
        title = ""
    warnings = _warnings(document, path.name)
    return Extracted(text=_text(document.pages), title=title, warnings=warnings)
