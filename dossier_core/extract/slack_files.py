"""The JSON files of a Slack export, from a folder or a zip."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from dossier_core.extract import unreadable, zips
from dossier_core.model import limits

_DAY = re.compile(r"\d{4}-\d\d-\d\d.*\.json", re.IGNORECASE)
_MOST_JSON = 256 << 20
_MOST_IN_A_DAY = 32 << 20  # parsed, JSON takes many times its size in memory
_NAME_IS_UTF8 = 0x800


class Member(NamedTuple):
    size: int
    read: Callable[[], bytes]  # raises ValueError if it is damaged


Members: TypeAlias = dict[PurePosixPath, Member]


def is_day(name: PurePosixPath) -> bool:
    return bool(_DAY.fullmatch(name.name))


def is_json(name: PurePosixPath) -> bool:
    return name.suffix.lower() == ".json"


@contextmanager
def opened(path: Path) -> Iterator[Members]:
    """Its files by their names. Nothing is unpacked until their sizes are checked."""
    if path.is_dir():
        yield _checked(_in_folder(path), path.name)
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise unreadable.damaged(path.name, "a zip") from None
    with archive:
        yield _checked(_in_zip(archive, path.name), path.name)


def _in_folder(folder: Path) -> Members:
    members = {}
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            name = PurePosixPath(path.relative_to(folder).as_posix())
            members[name] = Member(size=path.stat().st_size, read=path.read_bytes)
    return members


def _in_zip(archive: zipfile.ZipFile, name: str) -> Members:
    entries = zips.entries(archive, name, if_oddly_packed="Unpack it, and use the folder.")
    return {
        _name_of(entry): Member(entry.file_size, read=partial(zips.unpack, archive, entry))
        for entry in entries
    }


def _name_of(entry: zipfile.ZipInfo) -> PurePosixPath:
    """Slack and macOS write names in UTF-8 without saying so."""
    name = entry.filename
    if not entry.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _is_clutter(name: PurePosixPath) -> bool:
    return "__MACOSX" in name.parts or name.name.startswith(".")


def _checked(members: Members, export: str) -> Members:
    members = {name: member for name, member in members.items() if not _is_clutter(name)}
    subject = f"Unpacked, the text of {export}"
    text = limits.Limit(subject, _MOST_JSON, "256 MB", "artifact_too_large")
    text.check(sum(member.size for name, member in members.items() if is_json(name)))
    day = text._replace(subject=f"A day in {export}", size=_MOST_IN_A_DAY, label="32 MB")
    day.check(max((member.size for name, member in members.items() if is_day(name)), default=0))
    return members
