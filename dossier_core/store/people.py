"""People's pages: a Markdown file each, which is also edited by hand."""

import hashlib
import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import agenda, limits, people, sections
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.ids import slugify
from dossier_core.model.notices import Notice
from dossier_core.model.text import fold, name_key, one_line
from dossier_core.store import files, frontmatter, layout, personal
from dossier_core.store.frontmatter import Frontmatter
from dossier_core.store.locks import locked
from dossier_core.store.root import Store
from dossier_core.store.yamltext import YamlError, list_of, text_of

_SUFFIXES = (".md", ".markdown")
ALIAS_KEYS = ("aliases", "alias")
_ZONE_KEYS = ("timezone", "time_zone", "time zone", "time-zone", "tz")
_PLAIN_NAME = re.compile(r"[a-z0-9]+(?: [a-z0-9]+)*")
_LINE_END = re.compile(r"\r\n|\r|\n")
_ATTEMPTS = 5
_OUTLINE = f"## {people.AGENDA}\n\n## {people.ASKS}\n\n## {people.WORKING_WITH}\n"


class Page(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    timezone: str  # as written
    body: str
    agenda: tuple[str, ...]
    path: Path


class Revision(NamedTuple):
    """What to change on a page. None leaves a part as it is."""

    name: str | None = None
    aliases: tuple[str, ...] | None = None
    timezone: str | None = None
    body: str | None = None


class Unread(NamedTuple):
    path: Path
    error: DossierError


class Shelf(NamedTuple):
    pages: list[Page]  # by name
    unread: list[Unread]

    def page_of(self, name: str) -> Page | None:
        key = name_key(name)
        return next((page for page in self.pages if name_key(page.name) == key), None)

    def warnings(self) -> list[Notice]:
        found = [Notice("unreadable", unread.error.message) for unread in self.unread]
        for page in self.pages:
            if page.timezone and not people.zone_of(page.timezone):
                message = f'{page.path}: "{page.timezone}" is no time zone, such as Europe/Berlin.'
                found.append(Notice("stored_value", message))
        return found


def file_name(name: str) -> str:
    """The same on every machine, and another for each name, even on a disk that ignores case."""
    key = name_key(name)
    slug = slugify(key)
    if _PLAIN_NAME.fullmatch(key) and slug == key.replace(" ", "-"):
        return f"{slug}.md"
    return _marked_file_name(key)


def _marked_file_name(key: str) -> str:
    """No plain name gives two hyphens in a row."""
    mark = hashlib.sha256(key.encode()).hexdigest()[:8]
    return f"{slugify(key) or 'person'}--{mark}.md"


def read_all(store: Store) -> Shelf:
    """A file that cannot be read costs only itself."""
    folder = store.home / layout.PEOPLE
    by_key: dict[str, Page] = {}
    readable = []
    unread = []
    for entry in files.names_in(folder):
        if not entry.lower().endswith(_SUFFIXES):
            continue
        path = folder / entry
        try:
            with explained():
                readable.append(_read(path, files.signature(path)))
        except DossierError as error:
            unread.append(Unread(path, error))
    for page in sorted(readable, key=_is_misnamed):
        first = by_key.setdefault(name_key(page.name), page)
        if first is not page:
            message = (
                f"{page.path} is a second page for {page.name}. Move its text to {first.path}."
            )
            unread.append(Unread(page.path, invalid(message)))
    return Shelf(pages=sorted(by_key.values(), key=lambda page: fold(page.name)), unread=unread)


def _is_misnamed(page: Page) -> bool:
    return page.path.name != _usual_file_name(page.name)


_usual_file_name = lru_cache(maxsize=4096)(file_name)


@lru_cache(maxsize=4096)
def _read(path: Path, _signature: files.Signature | None) -> Page:
    return _page(_parse(path.read_bytes(), path), path)


def _parse(content: bytes, path: Path) -> Frontmatter:
    """A file with no frontmatter reads as one with an empty block."""
    text = frontmatter.decoded(content, path)
    if not frontmatter.has_header(text):
        first_end = _LINE_END.search(text)
        newline = first_end[0] if first_end else "\n"
        text = f"---{newline}---{newline}" + text.removeprefix("\ufeff")
    return frontmatter.parse(text, path)


def _page(file: Frontmatter, path: Path) -> Page:
    values = file.yaml.values
    body = file.body.replace("\r\n", "\n")
    name = text_of(values.get("name")) or sections.title(body) or _name_from(path)
    listed = values.get(_key_used(file, ALIAS_KEYS))
    if isinstance(listed, str):
        aliases = tuple(listed.split(","))
    else:
        aliases = list_of(listed)
    return Page(
        name=one_line(name),
        aliases=tuple(one_line(alias) for alias in aliases if alias.strip()),
        timezone=text_of(values.get(_key_used(file, _ZONE_KEYS))),
        body=body,
        agenda=tuple(item.text for item in agenda.items_in(body) if not item.covered),
        path=path,
    )


def _key_used(file: Frontmatter, spellings: tuple[str, ...]) -> str:
    return next((key for key in spellings if key in file.yaml.values), spellings[0])


def _name_from(path: Path) -> str:
    stem = os.fsencode(path.stem).decode(errors="replace")
    if not stem.islower():
        return stem
    words = stem.partition("--")[0].replace("-", " ").replace("_", " ")
    return words.title().strip() or stem


def lock(store: Store) -> AbstractContextManager[None]:
    return locked(store.run() / "people.lock")


def revise(store: Store, name: str, decide: Callable[[Page], Revision]) -> Page:
    """Change a page, or a new one. `decide` runs again if an editor saves the file meanwhile."""
    with lock(store):
        store.place(layout.PEOPLE)
        path = _path_for(store, name)
        for _ in range(_ATTEMPTS):
            before = _content(path)
            start = frontmatter.compose({"name": name}, _OUTLINE) if before is None else before
            after = _revised(start, path, decide)
            page = _page(_parse(after, path), path)
            if after == before:
                return page
            if _replace(path, before, after):
                personal.written(store)
                return page
    raise DossierError("store_busy", f"{path} keeps changing. Nothing was saved; try again.")


def _path_for(store: Store, name: str) -> Path:
    shelf = read_all(store)  # once: a page that fails one reading and passes the next is not new
    page = shelf.page_of(name)
    if page:
        return page.path
    require_readable(shelf, name)
    return _free_path(store, name)


def require_readable(shelf: Shelf, name: str) -> None:
    """Raises the cause if this person's page is there but cannot be read."""
    if shelf.page_of(name):
        return
    for unread in shelf.unread:
        if file_name(name) in (unread.path.name, file_name(_name_from(unread.path))):
            raise unread.error


def _free_path(store: Store, name: str) -> Path:
    """The usual one may hold a page whose name was changed by hand."""
    folder = store.home / layout.PEOPLE
    taken = {name_key(entry) for entry in files.names_in(folder)}
    for candidate in (file_name(name), _marked_file_name(name_key(name))):
        if name_key(candidate) not in taken:
            return folder / candidate
    raise invalid(f"{folder / file_name(name)} is someone else's page. Give it another file name.")


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _revised(content: bytes, path: Path, decide: Callable[[Page], Revision]) -> bytes:
    file = _parse(content, path)
    page = _page(file, path)
    revision = decide(page)
    changes = _header_changes(file, page, revision)
    body = None if revision.body == page.body else revision.body
    if not changes and body is None:
        return content
    limits.BODY.check(len((body or "").encode()))
    if not text_of(file.yaml.values.get("name")):  # so that a new title renames nobody
        changes = {"name": page.name, **changes}
    try:
        return file.edited(changes, body)
    except YamlError as error:
        raise frontmatter.unreadable(path, error.line, error.cause) from None


def _header_changes(file: Frontmatter, page: Page, revision: Revision) -> Mapping[str, object]:
    changes: dict[str, object] = {}
    if revision.name not in (None, page.name):
        changes["name"] = revision.name
    if revision.aliases not in (None, page.aliases):
        changes[_key_used(file, ALIAS_KEYS)] = revision.aliases or None
    if revision.timezone not in (None, page.timezone):
        changes[_key_used(file, _ZONE_KEYS)] = revision.timezone or None
    return changes


def _replace(path: Path, expected: bytes | None, content: bytes) -> bool:
    """False if the file is no longer as expected: an editor takes no lock."""
    target = files.behind_link(path)
    with files.staged(target.parent, [content]) as temp:
        if _content(target) != expected:
            return False
        files.publish(temp, target, commits=True)
    return True


def set_aside(store: Store, page: Page) -> Path:
    """Keep the file under a name that is no page's. Answers that."""
    with lock(store):
        kept = page.path.with_name(f"{page.path.name}.joined-{os.urandom(3).hex()}")
        os.rename(page.path, kept)
        files.sync_path(kept.parent)
    personal.written(store)
    return kept


def rename(store: Store, old: str, new: str) -> Page:
    """Give a page another name, and that name's file. No other page may have the name."""
    with lock(store):
        page = revise(store, old, lambda _page: Revision(name=new))
        if not _is_misnamed(page):
            return page
        target = _free_path(store, new)
        os.rename(page.path, target)
        files.sync_path(target.parent)
        personal.written(store)
        return page._replace(path=target)
