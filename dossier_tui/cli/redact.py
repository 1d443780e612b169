"""`dossier redact`."""

import click


@click.command()
def redact() -> None:
    """Remove a text from everywhere in the store."""
    raise click.ClickException("This is not built yet.")
