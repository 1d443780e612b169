"""The private copy of a remote. It is bare, so nothing that a remote holds ever acts here."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Self

from dossier_core.model.errors import DossierError
from dossier_core.sync import importing, urls
from dossier_core.sync.failures import SyncFailure, cause_of
from dossier_core.sync.git import Answer, Git, answer_of
from dossier_core.sync.objects import Entry, Objects, StoredBlob
from dossier_core.sync.parcel import Outgoing, Parcel

BRANCH = "dossier"
# A few small trees that name each other can describe billions of files.
MOST_PATHS = 2_000_000
LONGEST_PATH = 4096

_REMOTE = "dossier-sync"
_THEIRS = f"refs/heads/{BRANCH}"
_FETCHED = f"refs/remotes/{_REMOTE}/{BRANCH}"
_OUTGOING = "refs/outgoing"
_LOST_RACE = ("[rejected]", "cannot lock ref", "incorrect old value")


class Clone:
    """Only the holder of the store's sync lock may fetch, commit or push."""

    def __init__(self, path: Path, url: str) -> None:
        self.path = path
        self.url = urls.checked(url)
        settings = (
            f"remote.{_REMOTE}.url={self.url}",
            # As a pattern, since git fails on a plain name that the remote lacks.
            f"remote.{_REMOTE}.fetch=+{_THEIRS}*:{_FETCHED}*",
        )
        self._git = Git(path, self.url, settings)
        self._objects = Objects(self._git)
        self._is_prepared = False
        self._has_grown = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._objects.close()
        if self._objects.found_damage:
            self._discard()
        elif self._has_grown and failure is None:
            self._git.run("gc", "--auto", "--quiet")

    def fetch(self) -> str | None:
        """The remote's tip, or None if it has no branch of ours."""
        self._prepare()
        answer = self._fetch()
        if answer.status != 0 and self._is_to_blame(answer):
            self._discard()
            self._prepare()
            answer = self._fetch()
        if answer.status != 0:
            raise self._git.failure(answer)
        self._has_grown |= bool(answer.complaint)
        return self.tip()

    def tip(self) -> str | None:
        """The remote's tip as of the last fetch or push. Uses no network."""
        return self._git.run("rev-parse", "--verify", "--quiet", _FETCHED).output or None

    def branches(self) -> list[str]:
        """The names of all of the remote's branches."""
        self._prepare()
        answer = self._git.reach("ls-remote", "--heads", _REMOTE)
        if answer.status != 0:
            raise self._git.failure(answer)
        return [line.partition("refs/heads/")[2] for line in answer.output.splitlines()]

    def descends(self, commit: str, ancestor: str) -> bool:
        """False also if the clone has never seen `ancestor`."""
        if commit == ancestor:
            return True
        return self._git.run("merge-base", "--is-ancestor", "--", ancestor, commit).status == 0

    def files(self, commit: str, prefix: str = "") -> Parcel:
        """The files under a folder, by their paths within it."""
        found = self._differing({}, self._folder(commit, prefix))
        return {path: StoredBlob(entry, self._objects) for path, entry in found.items() if entry}

    def file(self, commit: str, path: str) -> StoredBlob | None:
        folder, _, name = path.rpartition("/")
        entry = self._folder(commit, folder).get(name)
        if entry is None or entry.is_folder:
            return None
        return StoredBlob(entry, self._objects)

    def blob(self, blob_id: str) -> StoredBlob | None:
        """A file of any commit, by its id."""
        if not blob_id.isalnum() or not self._objects.has(f"{blob_id}^{{blob}}"):
            return None
        return StoredBlob(Entry(mode=b"100644", id=blob_id), self._objects)

    def changed(self, old: str | None, new: str) -> list[str]:
        """The paths that were added, changed or taken away."""
        before: dict[str, Entry] = {}
        if old:
            before = self._folder(old, "")
        return sorted(self._differing(before, self._folder(new, "")))

    def commit(self, parent: str | None, writes: Outgoing, *, author: str) -> str:
        self._prepare()
        with self._git.start("fast-import", "--quiet", "--force") as process:
            assert process.stdin
            with suppress(BrokenPipeError):  # git has given up, and says why below
                importing.write_commit(
                    process.stdin, ref=_OUTGOING, parent=parent, writes=writes, author=author
                )
            answer = answer_of(process)
        if answer.status != 0:
            raise self._local_failure(answer)
        self._has_grown = True
        return answer.output

    def push(self, commit: str) -> bool:
        """False if someone else pushed first."""
        answer = self._git.reach(
            "push", "--porcelain", "--progress", "--no-verify", _REMOTE, f"{commit}:{_THEIRS}"
        )
        if answer.status == 0:
            return True
        if any(sign in answer.said for sign in _LOST_RACE):
            return False
        if cause_of(answer.said) == "refused" and self.tip() != self.fetch():
            return False  # hosts word a lost race in many ways
        raise self._local_failure(answer)

    def drop_unpushed(self) -> None:
        """Erase all that is not in the remote's history, such as a commit that never went."""
        self._prepare()
        self._objects.close()
        self._git.must("update-ref", "-d", _OUTGOING)
        self._git.must("gc", "--prune=now", "--quiet")

    def _fetch(self) -> Answer:
        options = ("--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        return self._git.reach("fetch", "--progress", *options, _REMOTE)

    def _prepare(self) -> None:
        if self._is_prepared:
            return
        if not all((self.path / part).exists() for part in ("HEAD", "config", "objects", "refs")):
            self._discard()
            self.path.mkdir(parents=True, mode=0o700)
            self._git.must("init", "--bare", "--quiet", "--template=", "--object-format=sha1")
        # What a git that was killed leaves behind.
        for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/*.keep", "fast_import_crash_*"):
            for leftover in self.path.glob(pattern):
                leftover.unlink(missing_ok=True)
        self._is_prepared = True

    def _discard(self) -> None:
        self._objects.close()
        self._objects.found_damage = False
        self._is_prepared = False
        with suppress(FileNotFoundError):
            (self.path / "HEAD").unlink()  # first, so that half a clone is not taken for one
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path)

    def _is_to_blame(self, answer: Answer) -> bool:
        if cause_of(answer.said) != "other":
            return False
        return self._git.run("fsck", "--no-dangling", "--no-progress").status != 0

    def _local_failure(self, answer: Answer) -> SyncFailure:
        if not self._is_to_blame(answer):
            return self._git.failure(answer)
        self._objects.found_damage = True
        return SyncFailure("damaged", self.url)

    def _folder(self, commit: str, path: str) -> dict[str, Entry]:
        entries = self._objects.tree(f"{commit}^{{tree}}")
        for name in filter(None, path.split("/")):
            entries = self._inside(entries.get(name))
        return entries

    def _inside(self, entry: Entry | None) -> dict[str, Entry]:
        if entry is None or not entry.is_folder:
            return {}
        return self._objects.tree(entry.id)

    def _differing(self, old: dict[str, Entry], new: dict[str, Entry]) -> dict[str, Entry | None]:
        """The files that differ between two folders, each as `new` has it."""
        found: dict[str, Entry | None] = {}
        waiting = [("", old, new)]
        visited = 0
        while waiting:
            folder, before, after = waiting.pop()
            for name in before | after:
                was, now = before.get(name), after.get(name)
                if was == now:
                    continue
                visited += 1
                path = folder + name
                if now and not now.is_folder:
                    found[path] = now
                elif was and not was.is_folder:
                    found[path] = None
                inside = (self._inside(was), self._inside(now))
                if any(inside) and len(path) < LONGEST_PATH:
                    waiting.append((f"{path}/", *inside))
            if visited > MOST_PATHS:
                message = f"{urls.shown(self.url)} holds more than {MOST_PATHS:,} files."
                raise DossierError("too_large", message)
        return found
