"""What an MCP tool is made of."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, model_validator

from dossier_core.model.result import Result
from dossier_core.service.context import Context

Id = Annotated[str, Field(description="The dossier's slug or id")]


class Arguments(BaseModel):
    # A misspelt argument is refused: ignoring it would acknowledge a write that did not happen.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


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


def tool(
    *, read_only: bool = False, repeatable: bool = False, always_load: bool = False
) -> Callable[[Callable[[Context, A], Result[Any]]], Tool]:
    """Make a tool of a function: its name, its docstring and the type of its `args` are the definition."""

    def define(handler: Callable[[Context, A], Result[Any]]) -> Tool:
        description = " ".join((handler.__doc__ or "").split())
        return Tool(
            handler.__name__, description, get_type_hints(handler)["args"], handler, read_only, repeatable, always_load
        )

    return define
