"""What becomes of secrets on their way in: an agent's are masked, and a person is warned."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from dossier_core.model import secrets
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.notices import Notice
from dossier_core.model.secrets import Secret
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.store import originals
from dossier_core.store.archive import pieces_of

_AGENTS = ("agent", "hook")


class Screen:
    """Texts pass through it, and then it has a warning that counts their secrets.

    A secret in one of the `stored` texts is there by a person's choice. It passes untouched, or
    else an agent that sends a text back would seem to have edited that line.
    `captured` is for what Dossier collects by itself, which is masked whoever set it going.
    """

    def __init__(
        self, ctx: Context, *, stored: Callable[[], Iterable[str]] = tuple, captured: bool = False
    ) -> None:
        self._config = ctx.store.config
        self._stored = stored
        self._kinds: Counter[str] = Counter()
        self._left_original_out = False
        self._is_only_in_original = False
        self._masks = captured or ctx.actor in _AGENTS or bool(ctx.reader)

    def text(self, text: str) -> str:
        if not self._config.mask_secrets:
            return text
        found = secrets.find_secrets(text, self._config.secret_patterns)
        new = [secret for secret in found if text[secret.start : secret.end] not in self._kept]
        return self._passed(text, new)

    def values(self, values: Mapping[str, object]) -> dict[str, object]:
        """Those that are texts or lists of texts."""
        return {key: self._value(value) for key, value in values.items()}

    def artifact(self, new: NewArtifact) -> NewArtifact:
        """Its content is screened as it is read, so the warning is complete only after that."""
        if not self._config.mask_secrets:
            return new
        return new._replace(
            title=self.text(new.title),
            provenance={key: self.text(value) for key, value in new.provenance.items()},
            content=self._stream(new),
        )

    def passes_original(self, copy: Path) -> bool:
        """A document cannot be masked, so one that holds what would be is not kept."""
        if not self._config.mask_secrets:
            return True
        if not self._kinds:
            self._look_behind_the_text(copy)
            self._is_only_in_original = bool(self._kinds)
        self._left_original_out = self._masks and bool(self._kinds)
        return not self._left_original_out

    def _look_behind_the_text(self, original: Path) -> None:
        """Such as in a page's scripts, or in the addresses of a chat's files."""
        for text in originals.texts_in(original.read_bytes()):
            found = secrets.find_secrets(text, self._config.secret_patterns)
            self._kinds.update(secret.kind for secret in found)

    def warnings(self, place: str) -> list[Notice]:
        if not self._kinds:
            return []
        found = f"{count(self._kinds.total(), 'secret')} ({secrets.tally(self._kinds)})"
        if self._left_original_out:
            its_text = "its text is masked"
            if self._is_only_in_original:
                its_text = "its text held none"
            message = f"Kept {found} out of {place}: {its_text}, and it has no original."
            return [Notice("secret_masked", message)]
        if self._is_only_in_original:
            place = f"the original of {place}"
        if self._masks:
            return [Notice("secret_masked", f"Masked {found} in {place}.")]
        message = (
            f"There may be {found} in {place}, which is stored as you gave it. "
            "`dossier redact --found` takes secrets out of the store and its history."
        )
        return [Notice("secret_kept", message)]

    @cached_property
    def _kept(self) -> set[str]:
        kept = set()
        for text in self._stored():
            for secret in secrets.find_secrets(text, self._config.secret_patterns):
                kept.add(text[secret.start : secret.end])
        return kept

    def _value(self, value: object) -> object:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return [self._value(item) for item in value]
        return value

    def _stream(self, new: NewArtifact) -> Iterator[str]:
        for stretch in secrets.scan(pieces_of(new), self._config.secret_patterns):
            yield self._passed(stretch.text, list(stretch.secrets))

    def _passed(self, text: str, found: list[Secret]) -> str:
        self._kinds.update(secret.kind for secret in found)
        if self._masks:
            return secrets.with_marks(text, found)
        return text
