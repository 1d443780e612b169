"""Versions passed between stores through a remote that is a dictionary."""

from typing import NamedTuple

from dossier_core.service.syncing import versions


class Held(NamedTuple):
    content: bytes
    is_plain = True

    def read(self):
        return self.content

    def holds(self, content):
        return content == self.content


def folder_of(machine):
    return machine.ctx.store.folder("pricing")


def take(machine, remote, **options):
    folder = folder_of(machine)
    if folder.path.exists():
        return versions.take_version(machine.ctx, folder, remote, **options)
    folder.path.mkdir()
    versions.place_version(folder.path, remote)
    machine.ctx.store.catalog.written(folder.name)
    return []


def give(machine, remote):
    writes = versions.our_version(machine.ctx, folder_of(machine), remote)
    for name, content in writes.items():
        if content is None:
            del remote[name]
        else:
            remote[name] = Held(content)
    return writes


def exchange(remote, *machines):
    """Until all have heard from all. Answers the notices."""
    notices = []
    for machine in (*machines, *machines):
        notices += take(machine, remote)
        give(machine, remote)
    return notices
