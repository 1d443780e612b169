"""What an MCP tool is made of."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dossier_core.mcp.bound import RAISED_REPLY, REPLY, Bound
from dossier_core.mcp.decoding import decoded
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service.context import Context

if TYPE_CHECKING:
    from mcp.types import ToolAnnotations

Id = Annotated[Ref, Field(description="The dossier's slug or id")]
Offset = Annotated[int, Field(ge=0, description="Where to go on from, as the reply before said")]
_USUAL_BOUND = Bound()


class Arguments(BaseModel):
    # A misspelt argument is refused: ignoring it would acknowledge a write that did not happen.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: object) -> object:
        """Null is absent, and a list or an object that came as a string of JSON is decoded."""
        if not isinstance(given, dict):
            return given
        types = {name: field.annotation for name, field in cls.model_fields.items()}
        present = {key: value for key, value in given.items() if value is not None}
        return {key: decoded(value, types.get(key)) for key, value in present.items()}

    def reply_characters(self) -> int:
        """A caller that raises `limit` above its default has asked for a longer reply."""
        limit = type(self).model_fields.get("limit")
        if limit and getattr(self, "limit", 0) > limit.default:
            return RAISED_REPLY
        return REPLY


class SessionArguments(Arguments):
    session_id: str = Field(default="", description="Leave out in Claude Code, which supplies it")


A = TypeVar("A", bound=Arguments)


class Tool(NamedTuple):
    name: str
    description: str
    arguments: type[Arguments]
    handler: Callable[[Context, Any], Result[Any]]
    read_only: bool
    repeatable: bool  # running it again completes it rather than doubles it
    always_load: bool  # shown to the model without its having to ask
    bound: Bound = _USUAL_BOUND
    destructive: bool = False  # it may replace or remove something, rather than only add
    idempotent: bool = False  # the same call again changes nothing more
    session_only: bool = False  # it writes only the caller's binding and transcript
    # For a tool that can go outside the store: what one call would do there, or an empty text.
    outside: Callable[[Context, Any], str] | None = None

    def parse(self, given: Mapping[str, object]) -> Arguments:
        """Any tool may be given `session_id`, which the caller has by now."""
        own = {name: value for name, value in given.items() if name != "session_id"}
        return self.arguments.model_validate(own)

    def annotations(self) -> "ToolAnnotations":
        """Plan mode refuses all but read-only tools, and binding leaves every state as it is."""
        from mcp.types import ToolAnnotations  # slow to load, and `init` reads the tools too

        changes_no_state = self.read_only or self.session_only
        return ToolAnnotations(
            read_only_hint=changes_no_state,
            destructive_hint=self.destructive,
            idempotent_hint=changes_no_state or self.idempotent,
            open_world_hint=self.outside is not None,
        )


def tool(
    *,
    read_only: bool = False,
    repeatable: bool = False,
    always_load: bool = False,
    bound: Bound = _USUAL_BOUND,
    destructive: bool = False,
    idempotent: bool = False,
    session_only: bool = False,
    outside: Callable[[Context, Any], str] | None = None,
) -> Callable[[Callable[[Context, A], Result[Any]]], Tool]:
    """Make a tool of a function, defined by its name, its docstring and the type of its `args`."""

    def define(handler: Callable[[Context, A], Result[Any]]) -> Tool:
        description = " ".join((handler.__doc__ or "").split())
        return Tool(
            name=handler.__name__,
            description=description,
            arguments=get_type_hints(handler)["args"],
            handler=handler,
            read_only=read_only,
            repeatable=repeatable,
            always_load=always_load,
            bound=bound,
            destructive=destructive,
            idempotent=idempotent,
            session_only=session_only,
            outside=outside,
        )

    return define
