"""A chain's files are archived masked, and no mark may reach the workspace.

A line whose secret the file in the workspace holds already is taken from there. Any other secret
would be lost, so its file is refused.
"""

from collections.abc import Iterator, Sequence

from dossier_core.chains.edits import Operation
from dossier_core.chains.materialize import Write
from dossier_core.model import secrets
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.secrets import Secret
from dossier_core.service.screening import Screen


def screened_operation(screen: Screen, operation: Operation) -> Operation:
    values: dict[str, str | list[str]] = {}
    for key, value in operation.values.items():
        if isinstance(value, str):
            values[key] = screen.text(value)
        else:
            values[key] = [screen.text(item) for item in value]
    return operation._replace(title=screen.text(operation.title), values=values)


def unmasked(write: Write, patterns: Sequence[str]) -> Write:
    """The write with the present file's lines in place of their masked forms."""
    if not secrets.MARK.search(write.new):
        return write
    old = (write.old or "").replace("\r\n", "\n")
    new = "\n" + write.new
    for masked_lines, lines in _lines_with_secrets(old, patterns):
        new = new.replace(f"\n{masked_lines}\n", f"\n{lines}\n", 1)
    new = new.removeprefix("\n")
    old_lines = set(old.split("\n"))
    for number, line in enumerate(new.split("\n"), start=1):
        if secrets.MARK.search(line) and line not in old_lines:
            raise _would_be_masked(write.name, number)
    return write._replace(new=new)


def require_intact(write: Write, sent: str, patterns: Sequence[str]) -> None:
    """Refuse a file that would be written otherwise than it was `sent`, before it was masked."""
    written_lines = unmasked(write, patterns).new.split("\n")
    pairs = zip(sent.split("\n"), written_lines, strict=False)
    for number, (sent_line, written_line) in enumerate(pairs, start=1):
        if sent_line != written_line and not secrets.MARK.search(sent_line):
            raise _would_be_masked(write.name, number)


def _would_be_masked(name: str, line: int) -> DossierError:
    return invalid(
        f'Line {line} of "{name}" holds a secret, or the mark of one. Secrets are not stored, so '
        "it cannot be written. Read the value from the environment, use a placeholder such as "
        "<password>, or leave the line exactly as the file in the workspace has it."
    )


def _lines_with_secrets(text: str, patterns: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each run of whole lines that secrets take up: masked, and as it is."""
    groups: list[list[Secret]] = []
    for secret in secrets.find_secrets(text, patterns):
        if groups and text.find("\n", groups[-1][-1].end, secret.start) < 0:
            groups[-1].append(secret)
        else:
            groups.append([secret])
    for group in groups:
        start = text.rfind("\n", 0, group[0].start) + 1
        end = text.find("\n", group[-1].end)
        if end < 0:
            end = len(text)
        lines = text[start:end]
        within = [
            secret._replace(start=secret.start - start, end=secret.end - start) for secret in group
        ]
        yield secrets.with_marks(lines, within), lines
