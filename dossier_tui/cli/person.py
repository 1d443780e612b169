"""`dossier person`."""

import click


@click.command()
def person() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")
