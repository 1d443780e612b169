"""`dossier ask`."""

import click


@click.command()
def ask() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")
