"""Models often send a list or an object as a string of JSON. The argument's type says if it is."""

import json
from types import UnionType
from typing import Union, get_args, get_origin

from pydantic import BaseModel


def decoded(value: object, annotation: object) -> object:
    """The value with its lists and objects decoded. A nested model decodes its own fields."""
    options = _alternatives(annotation)
    if isinstance(value, str):
        value = _from_text(value, options)
    list_types = [option for option in options if get_origin(option) is list]
    if list_types and isinstance(value, list):
        [item_type] = get_args(list_types[0])
        return [decoded(item, item_type) for item in value]
    return value


def _alternatives(annotation: object) -> tuple[object, ...]:
    if get_origin(annotation) in (Union, UnionType):
        return get_args(annotation)
    return (annotation,)


def _from_text(text: str, options: tuple[object, ...]) -> object:
    takes_list = any(get_origin(option) is list for option in options)
    takes_object = any(_is_object(option) for option in options)
    if not takes_list and not takes_object:
        return text
    try:
        value = json.loads(text, strict=False)  # models leave line breaks unescaped
    except (ValueError, RecursionError):
        return text
    if isinstance(value, dict) and takes_object:
        return value
    if not isinstance(value, list) or not takes_list:
        return text
    # Where text is welcome too, "[2027]" is that text.
    if str in options and not all(isinstance(item, str) for item in value):
        return text
    return value


def _is_object(option: object) -> bool:
    if get_origin(option):
        return get_origin(option) is dict
    return isinstance(option, type) and issubclass(option, BaseModel)
