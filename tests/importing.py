"""Notes on disk, and importing them."""

from dossier_core.service.importing.running import ImportRequest, import_paths


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def run(ctx, *paths, **options):
    return import_paths(ctx, ImportRequest(paths, **options))


def outcomes(ctx, *paths, **options):
    """By file name."""
    return {row.path.name: row.outcome for row in run(ctx, *paths, **options).data}


def topic(ctx, slug):
    return ctx.store.locate(slug).read()


def slugs(ctx):
    return sorted(row.slug for row in ctx.store.catalog.snapshot().rows)
