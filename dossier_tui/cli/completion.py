"""The command that sets up shell completion."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, slugs and leads.

    For bash, add to ~/.bashrc: eval "$(dossier completion bash)"
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    script = completer(click.get_current_context().find_root().command, {}, "dossier", "_DOSSIER_COMPLETE").source()
    # Click hands bash a value as it is, which would split a name such as "Priya Raman" into two arguments.
    click.echo(script.replace("COMPREPLY+=($value)", 'COMPREPLY+=("$(printf \'%q\' "$value")")'))
