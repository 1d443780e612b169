"""Signatures as the record spells them, `(ctx, ref, /, limit=, *, force=)`, and what breaks one."""

import ast
import inspect
import re
from inspect import Parameter
from typing import NamedTuple

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class Param(NamedTuple):
    name: str
    kind: int
    required: bool


def spell(signature):
    """Annotations and the values of defaults are left out: neither decides what can be passed."""
    bare = []
    for parameter in signature.parameters.values():
        parameter = parameter.replace(annotation=Parameter.empty)
        if parameter.default is not Parameter.empty:
            parameter = parameter.replace(default=None)
        bare.append(parameter)
    return str(inspect.Signature(bare)).replace("=None", "=")


def parse(spelling):
    source = re.sub(r"=(?=[,)])", "=None", spelling)
    [definition] = ast.parse(f"def spelt{source}: ...").body
    arguments = definition.args
    positional = [(arg, Parameter.POSITIONAL_ONLY) for arg in arguments.posonlyargs]
    positional += [(arg, Parameter.POSITIONAL_OR_KEYWORD) for arg in arguments.args]
    first_optional = len(positional) - len(arguments.defaults)

    params = []
    for position, (arg, kind) in enumerate(positional):
        params.append(Param(arg.arg, kind, required=position < first_optional))
    if arguments.vararg:
        params.append(Param(arguments.vararg.arg, Parameter.VAR_POSITIONAL, required=False))
    for arg, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        params.append(Param(arg.arg, Parameter.KEYWORD_ONLY, required=default is None))
    if arguments.kwarg:
        params.append(Param(arguments.kwarg.arg, Parameter.VAR_KEYWORD, required=False))
    return params


def is_compatible(released, current):
    """Whether every call that the `released` spelling allowed still means the same."""
    before, now = parse(released), parse(current)
    return _keeps_names(before, now) and _keeps_order(before, now) and _asks_no_more(before, now)


def _keeps_names(before, now):
    kinds = {param.name: param.kind for param in now}
    return all(kinds.get(param.name) == param.kind for param in before)


def _keeps_order(before, now):
    """`*args` has a position too: a parameter put before it would take its first value."""
    old_order = _in_order(before)
    return _in_order(now)[: len(old_order)] == old_order


def _in_order(params):
    ordered = (*POSITIONAL, Parameter.VAR_POSITIONAL)
    return [param.name for param in params if param.kind in ordered]


def _asks_no_more(before, now):
    return _required(now) <= _required(before)


def _required(params):
    return {param.name for param in params if param.required}
