"""`dossier export`."""

import click


@click.command()
def export() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")
