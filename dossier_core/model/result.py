"""What a use case answers, and its JSON form."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from os import PathLike
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError

T = TypeVar("T")
_PLAIN = frozenset({str, int, float, bool})
Json: TypeAlias = "str | int | float | bool | list[Json] | dict[str, Json] | None"


class Result(NamedTuple, Generic[T]):
    data: T
    warnings: Sequence[str] = ()
    next_actions: Sequence[str] = ()

    def warn(self, *warnings: str) -> "Result[T]":
        return Result(self.data, (*self.warnings, *warnings), self.next_actions)


def to_json(value: object) -> Json:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        pairs = zip(value._fields, value, strict=True)
        return {key: item if type(item) in _PLAIN else to_json(item) for key, item in pairs}
    if isinstance(value, (list, tuple)):
        return [item if type(item) in _PLAIN else to_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, date | PathLike):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def envelope(outcome: Result[T] | DossierError) -> Json:
    """The reply that MCP tools and `--json` share."""
    reply = {"ok": True, "data": outcome.data, "warnings": (), "next_actions": outcome.next_actions}
    if isinstance(outcome, DossierError):
        error = {"code": outcome.code, "message": outcome.message, "details": outcome.details}
        # The error leads because clients cut long failures from the end.
        return to_json({"ok": False, "error": error} | reply | {"ok": False})
    return to_json(reply | {"warnings": outcome.warnings})
