"""Stores with their own person, clock and cache, and bare repositories for them to meet in."""

from datetime import timedelta

from dossier_core.service import opening
from dossier_core.store.root import Store
from tests.gits import git
from tests.support import NOW


def bare(folder, name="remote"):
    """An empty repository. Answers its URL."""
    git(folder, "init", "--quiet", "--bare", f"{name}.git")
    return str(folder / f"{name}.git")


def remote_paths(url):
    return git(url, "ls-tree", "-r", "-z", "--name-only", "dossier").split("\0")[:-1]


def remote_tip(url):
    return git(url, "rev-parse", "dossier").strip()


class Machine:
    """`ctx` is for `tests.support`'s functions. The clock goes on a second at each reading."""

    def __init__(self, folder, name, me="Sam Sample", now=NOW):
        self.home = folder / name
        self.now = now
        self.home.mkdir(exist_ok=True)
        store = Store(self.home, self._tick, folder / f"{name}-cache")
        self.ctx = opening.open_store(store, "cli").data
        with open(store.config_path, "a") as config:
            config.write(f"me: {me}\n")

    def _tick(self):
        self.now += timedelta(seconds=1)
        return self.now

    def connect(self, url, team=""):
        from dossier_core.service.syncing import connecting

        return connecting.connect(self.ctx, url, team)

    def sync(self):
        """A round with every remote, which has to reach them all."""
        from dossier_core.service.syncing import rounds

        result = rounds.sync(self.ctx)
        assert all(status.reached for status in result.data), result
        return result

    def folders(self):
        """By id."""
        return {row.id: row.folder for row in self.ctx.store.catalog.snapshot().rows}

    def revisions(self):
        """By id."""
        return {row.id: row.revision for row in self.ctx.store.catalog.snapshot().rows}

    def close(self):
        self.ctx.store.catalog.close()


def settle(*machines):
    """Enough rounds for all to have heard from all. Answers the warnings."""
    warnings = []
    for machine in (*machines, *machines):
        warnings += machine.sync().warnings
    return warnings
