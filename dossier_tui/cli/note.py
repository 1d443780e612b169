"""`dossier note`."""

import click


@click.command()
def note() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")


@click.command()
def inbox() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")


@click.command()
def private() -> None:
    """Not built yet."""
    raise click.ClickException("This is not built yet.")
