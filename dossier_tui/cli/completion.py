"""Shell completion.

Click's own scripts break on a name with a space, a quote or a comma, so these are ours.
"""

import os

import click
from click.shell_completion import (
    CompletionItem,
    ShellComplete,
    add_completion_class,
    split_arg_string,
)

from dossier_core.model.text import one_line, printable
from dossier_core.resources import asset

_CURSOR = "\0"


@add_completion_class
class _LineCompleter(ShellComplete):
    """Takes the line up to the cursor. Answers lines of a kind, a value and a description."""

    name = "line"

    def get_completion_args(self) -> tuple[list[str], str]:
        # Without a mark at the cursor, a word that is still empty would be dropped.
        marked_line = os.environ["COMP_LINE"] + _CURSOR
        _program, *finished, unfinished = split_arg_string(marked_line)
        return finished, unfinished.removesuffix(_CURSOR)

    def format_completion(self, item: CompletionItem) -> str:
        columns = (item.type, item.value, item.help or "")
        return "\t".join(one_line(printable(column)) for column in columns)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, slugs and people.

    \b
    ~/.bashrc                   eval "$(dossier completion bash)"
    ~/.zshrc                    eval "$(dossier completion zsh)"
    ~/.config/fish/config.fish  dossier completion fish | source
    """
    click.echo(asset(f"completion/{shell}"), nl=False)
