"""`dossier today`."""

import click


@click.command()
def today() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")


@click.command()
def digest() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")
