"""Failures that a person or an agent can act on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

Code = Literal[
    "not_found",
    "ambiguous_target",
    "conflict_detected",
    "concurrent_edit",
    "base_revision_required",
    "invalid_input",
    "invalid_frontmatter",
    "too_large",
    "artifact_too_large",
    "binary_artifact_unsupported",
    "transcript_unavailable",
    "harness_capability_unavailable",
    "unsupported_schema",
    "store_busy",
    "io_error",
    "internal_error",
]


class DossierError(Exception):
    def __init__(
        self,
        code: Code,
        message: str,
        *,
        details: Mapping[str, object] | None = None,
        data: object = None,
        next_actions: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.details = dict(details or {})
        self.data = data
        self.next_actions = tuple(next_actions)


def invalid(message: str) -> DossierError:
    return DossierError("invalid_input", message)


def not_utf8(name: object, code: Code = "invalid_input") -> DossierError:
    return DossierError(code, f"{name} is not UTF-8 text. Save it as UTF-8 and try again.")


@contextmanager
def explained() -> Iterator[None]:
    """Turn what the system raises into a `DossierError`, at the edge of a use case."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{error.strerror or error}"
        if error.filename:
            message += f": {error.filename}"
        if isinstance(error, FileNotFoundError):
            raise DossierError("not_found", message) from error
        raise DossierError("io_error", message) from error
    except UnicodeError as error:
        raise invalid("The text is not valid Unicode. Send it as UTF-8.") from error
