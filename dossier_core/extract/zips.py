"""Reading a zip in bounded memory, whatever its directory claims."""

import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from dossier_core.extract import unreadable
from dossier_core.model import limits

_ENCRYPTED = 0x1
_UNPACKED_PIECEMEAL = (ZIP_STORED, ZIP_DEFLATED)  # of any other, one read can give gigabytes


def entries(archive: ZipFile, name: str, *, if_oddly_packed: str) -> list[ZipInfo]:
    """Its files, if all of them may be unpacked. `if_oddly_packed` says what to do instead."""
    found = [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
    whole = limits.ARTIFACT._replace(subject=f"Unpacked, {name}")
    whole.check(sum(entry.file_size for entry in found))
    for entry in found:
        if entry.flag_bits & _ENCRYPTED:
            raise unreadable.locked(name)
        if entry.compress_type not in _UNPACKED_PIECEMEAL:
            raise unreadable.refusal(
                f"{name} is packed in a way that Dossier does not read. {if_oddly_packed}"
            )
    return found


def unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    """Raises `ValueError` if it is damaged."""
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)  # with no size, one that lies is unpacked whole
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise ValueError(entry.filename) from error
