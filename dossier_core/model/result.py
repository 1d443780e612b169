"""What a use case answers, and its JSON form."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from os import PathLike
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import code_of

T = TypeVar("T")
_PLAIN = frozenset({str, int, float, bool, type(None)})
Json: TypeAlias = "str | int | float | bool | list[Json] | dict[str, Json] | None"


class Result(NamedTuple, Generic[T]):
    data: T
    warnings: Sequence[str] = ()
    next_actions: Sequence[str] = ()

    def warn(self, *warnings: str) -> "Result[T]":
        return Result(self.data, (*self.warnings, *warnings), self.next_actions)


def to_json(value: object) -> Json:
    if type(value) is tuple and not value:  # most fields of a listing that are not plain
        return []
    if value is None or isinstance(value, (str, int, float)):
        return value
    # Plain items are tested for in place, since a call for each slows a listing of thousands.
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
    reply: dict[str, object] = {"ok": isinstance(outcome, Result)}
    warnings: Sequence[str] = ()
    if isinstance(outcome, Result):
        warnings = outcome.warnings
    else:
        # The error leads because clients cut long failures from the end.
        reply["error"] = {
            "code": outcome.code,
            "message": outcome.message,
            "details": outcome.details,
        }
    reply["data"] = outcome.data
    reply["warnings"] = warnings
    reply["warning_codes"] = [code_of(warning) for warning in warnings]
    reply["next_actions"] = outcome.next_actions
    return to_json(reply)
