"""Why a file gives no text, and what to do about it."""

from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError


class _Kind(NamedTuple):
    suffixes: str
    name: str
    remedy: str


_KINDS = (
    _Kind(".doc .dot", "a Word file in the old format", "Save it as .docx or PDF."),
    _Kind(".odt .pages", "a word processor's file", "Export it as .docx or PDF."),
    _Kind(".xls .xlsx .xlsm .ods .numbers", "a spreadsheet", "Export it as CSV or PDF."),
    _Kind(".ppt .pptx .odp .key", "a slide deck", "Export it as PDF."),
    _Kind(".msg .pst .ost", "an Outlook file", "Save the message as .eml or PDF."),
    _Kind(".one .epub .webarchive", "a notebook, book or web archive", "Export it as PDF."),
    _Kind(
        ".png .jpg .jpeg .gif .webp .heic .tif .tiff .bmp .avif",
        "an image",
        "Copy its text with an OCR tool, and use that.",
    ),
    _Kind(
        ".mp3 .m4a .wav .ogg .flac .mp4 .mov .mkv .webm",
        "a recording",
        "Use its transcript: .vtt, .srt or plain text.",
    ),
    _Kind(".gz .tgz .tar .bz2 .xz .7z .rar", "an archive", "Unpack it, and use the files in it."),
)
_BY_SUFFIX = {suffix: kind for kind in _KINDS for suffix in kind.suffixes.split()}


def refusal(message: str) -> DossierError:
    return DossierError("binary_artifact_unsupported", message)


def is_known(path: Path) -> bool:
    """Whether its suffix is that of a kind with no reader, for which there is advice."""
    return path.suffix.lower() in _BY_SUFFIX


def unknown_kind(path: Path) -> DossierError:
    """For a file that has no reader and is not UTF-8 text."""
    if path.is_dir():
        return DossierError("invalid_input", f"{path} is a folder, not a file.")
    kind = _BY_SUFFIX.get(path.suffix.lower())
    if kind:
        return refusal(f"{path.name} is {kind.name}, which Dossier cannot read. {kind.remedy}")
    return refusal(
        f"{path.name} is not UTF-8 text, nor a kind of file that Dossier reads. "
        "Save it as UTF-8 text, PDF or .docx, and try again."
    )


def damaged(name: str, kind: str) -> DossierError:
    return refusal(f"{name} is damaged, or is not {kind}. Download or export it again.")


def locked(name: str) -> DossierError:
    return refusal(f"{name} is locked with a password. Save a copy without one, and use that.")
