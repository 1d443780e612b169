"""Dossier without its screens: the model, the store, the use cases and the MCP tools.

`__all__` is what other programs may use. Each name is imported when it is first asked for, because
every hook and command passes through this file on its way in.
"""

from importlib import import_module

TYPE_CHECKING = False  # as in `typing`, which a hook has no time to import

__version__ = "0.2.0"

__all__ = [
    "DossierError",
    "DossierService",
    "Material",
    "NewArtifact",
    "Resolution",
    "Result",
    "SaveRequest",
    "SectionEdit",
    "Store",
    "open_store",
]

_MODULES = {
    "DossierError": "dossier_core.model.errors",
    "DossierService": "dossier_core.service.facade",
    "Material": "dossier_core.service.promoting",
    "NewArtifact": "dossier_core.model.artifact",
    "Resolution": "dossier_core.service.conflicts",
    "Result": "dossier_core.model.result",
    "SaveRequest": "dossier_core.service.saving",
    "SectionEdit": "dossier_core.model.sections",
    "Store": "dossier_core.store.root",
    "open_store": "dossier_core.service.opening",
}

if TYPE_CHECKING:
    from dossier_core.model.artifact import NewArtifact
    from dossier_core.model.errors import DossierError
    from dossier_core.model.result import Result
    from dossier_core.model.sections import SectionEdit
    from dossier_core.service.conflicts import Resolution
    from dossier_core.service.facade import DossierService
    from dossier_core.service.opening import open_store
    from dossier_core.service.promoting import Material
    from dossier_core.service.saving import SaveRequest
    from dossier_core.store.root import Store
else:
    # Hidden from type checkers, which would otherwise accept any name at all.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
