"""Python names, each as one promise in the record.

open_store(store, actor=)     a function, or a class and its constructor
record Result(data, …)        a class whose constructor's parameters are also its fields
Result.warn(*warnings)        a method, without its receiver
Store.home                    a property, or anything else that only has to be there
"""

import dataclasses
import inspect
import pkgutil
from functools import cached_property, reduce
from importlib import import_module

from dossier_core.service.facade import Offered
from tests.released import signatures

PACKAGES = ("dossier_core", "dossier_tui")
RECORD = "record "


def offered(packages=PACKAGES):
    """The promises of each package's `__all__`. A name that is not listed there is private."""
    promises = {}
    for package in _with_subpackages(packages):
        for name in getattr(package, "__all__", ()):
            promises.setdefault(package.__name__, set()).update(promises_of(package, name))
    return promises


def _with_subpackages(names):
    for name in names:
        package = import_module(name)
        yield package
        for found in pkgutil.walk_packages(package.__path__, f"{name}."):
            if found.ispkg:
                yield import_module(found.name)


def promises_of(module, path):
    """The promise of what a dotted path names in a module, and those of its public members."""
    yield _promise(module, path)
    value = _find(module, path)
    if not inspect.isclass(value):
        return
    for name, member in vars(value).items():
        is_handler = name.startswith("on_")  # Textual's to call, and nobody else's
        if not name.startswith("_") and not is_handler and _is_written(member, value):
            yield from promises_of(module, f"{path}.{name}")


def _is_written(member, owner):
    """Tells methods, properties and nested classes from constants and what a library put there."""
    if inspect.isclass(member):
        return member.__qualname__.startswith(f"{owner.__qualname__}.")
    if isinstance(member, property | cached_property | classmethod | staticmethod | Offered):
        return True
    return callable(member) and inspect.isfunction(inspect.unwrap(member))


def _find(module, path):
    return reduce(getattr, path.split("."), module)


def _promise(module, path):
    value = _find(module, path)
    if inspect.isclass(value):
        if _fields(value):
            return f"{RECORD}{path}{_spelling(module, path)}"
        if not _has_own_constructor(value):
            return path
    elif not inspect.isroutine(inspect.unwrap(value)) or isinstance(value, cached_property):
        return path
    return f"{path}{_spelling(module, path)}"


def _fields(cls):
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return list(getattr(cls, "_fields", None) or getattr(cls, "model_fields", ()))


def _has_own_constructor(cls):
    """A constructor that is inherited from a library changes with that library."""
    package = cls.__module__.partition(".")[0]
    constructors = (cls.__init__, cls.__new__)
    homes = [getattr(constructor, "__module__", None) or "" for constructor in constructors]
    return any(home.startswith((package, *PACKAGES)) for home in homes)


def _spelling(module, path):
    value = _find(module, path)
    if inspect.isclass(value) and not _fields(value) and inspect.isfunction(value.__init__):
        # Asked about the class, `inspect` may answer for a metaclass's `__call__`.
        return _without_receiver(value.__init__)
    if _is_method(module, path):
        return _without_receiver(_use_case_behind(value))
    return signatures.spell(inspect.signature(value))


def _is_method(module, path):
    owner_path, _, name = path.rpartition(".")
    if not owner_path:
        return False
    member = inspect.getattr_static(_find(module, owner_path), name)
    return not isinstance(member, type | classmethod | staticmethod)


def _use_case_behind(method):
    """`DossierService` passes `*args` and `**kwargs` on, so the use case decides what they are."""
    if not inspect.isfunction(method):
        return method
    return inspect.getclosurevars(method).nonlocals.get("use_case", method)


def _without_receiver(method):
    _receiver, *parameters = inspect.signature(method).parameters.values()
    return signatures.spell(inspect.Signature(parameters))


def path_of(promise):
    return promise.removeprefix(RECORD).partition("(")[0]


def breach(module_name, promise):
    """How a promise is broken, or None. A name may move if it stays importable from here."""
    path = path_of(promise)
    try:
        module = import_module(module_name)
        value = _find(module, path)
    except (ModuleNotFoundError, AttributeError):
        return "is gone"

    released = promise.removeprefix(RECORD).removeprefix(path)
    if not released:
        if "." in path and inspect.isfunction(value):
            return "is now a method"
        return None
    if not callable(value):
        return "can no longer be called"
    current = _spelling(module, path)
    if not signatures.is_compatible(released, current):
        return f"is now {current}"
    if promise.startswith(RECORD):
        return _lost_fields(value, released)
    return None


def _lost_fields(cls, released):
    names = [param.name for param in signatures.parse(released)]
    lost = [name for name in names if name not in _fields(cls) and not hasattr(cls, name)]
    if lost:
        return f"has lost the fields {', '.join(lost)}"
    return None
