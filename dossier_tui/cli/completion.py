"""Shell completion. Click's own scripts break on a name with a space, a quote or a comma, so these are ours."""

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


@add_completion_class
class _LineCompleter(ShellComplete):
    """Takes the line up to the cursor, and answers a kind, a value and a description on each line."""

    name = "line"

    def get_completion_args(self) -> tuple[list[str], str]:
        _, *words, last = split_arg_string(
            f"{os.environ['COMP_LINE']}\0"
        )  # the mark makes a word of an empty one
        return words, last[:-1]

    def format_completion(self, item: CompletionItem) -> str:
        return "\t".join(
            one_line(printable(text)) for text in (item.type, item.value, item.help or "")
        )


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, slugs and leads.

    \b
    ~/.bashrc                   eval "$(dossier completion bash)"
    ~/.zshrc                    eval "$(dossier completion zsh)"
    ~/.config/fish/config.fish  dossier completion fish | source
    """
    click.echo(asset(f"completion/{shell}"), nl=False)
