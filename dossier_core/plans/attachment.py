"""The tie between a dossier and a plan: a feature elsewhere, or a workspace in the dossier's own `plan/`."""

import json
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.plans.workspace import Feature, Workspace
from dossier_core.store import files
from dossier_core.store.folder import Folder


def own_workspace(folder: Folder) -> Workspace:
    return Workspace(folder.path / "plan")


def _record(folder: Folder) -> Path:
    return folder.path / "plan" / "attached.json"


def attach(folder: Folder, feature: Feature | None) -> None:
    if feature:
        files.make_folder(folder.path / "plan")
        files.write(
            _record(folder),
            json.dumps({"workspace": str(feature.workspace.path), "feature": feature.name}) + "\n",
        )
    else:
        _record(folder).unlink(missing_ok=True)


def feature_of(folder: Folder) -> Feature | None:
    if not (record := files.read_record(_record(folder))):
        own = own_workspace(folder)
        return own.feature() if own.current_name else None
    workspace, name = Workspace(Path(str(record.get("workspace")))), str(record.get("feature"))
    for feature in (Feature(workspace, name), Feature(workspace, f"{name}.archived")):
        if feature.path.is_dir():
            return feature
    message = f"The plan {name} is no longer in {workspace.path}. Where it is now, run `dossier plan attach {folder.slug}`."
    raise DossierError("not_found", message)
