"""The tie between a dossier and a plan.

The plan is a feature or a spec-kit task list elsewhere, or a workspace in the dossier's `plan/`.
"""

import json
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.plans.task_list import TaskList
from dossier_core.plans.workspace import ARCHIVED_SUFFIX, Feature, Workspace
from dossier_core.store import files
from dossier_core.store.folder import Folder


def own_workspace(folder: Folder) -> Workspace:
    return Workspace(folder.path / "plan")


def _record_path(folder: Folder) -> Path:
    return folder.path / "plan" / "attached.json"


def attach(folder: Folder, feature: Feature | TaskList | None) -> None:
    """Given no feature, untie the dossier from the one that it has."""
    path = _record_path(folder)
    if not feature:
        path.unlink(missing_ok=True)
        return
    if isinstance(feature, TaskList):
        record = {"tasks": str(feature.state_path)}
    else:
        record = {"workspace": str(feature.workspace.path), "feature": feature.name}
    files.make_folder(path.parent)
    files.write(path, json.dumps(record) + "\n")


def feature_of(folder: Folder) -> Feature | TaskList | None:
    """The attached feature, even if it has been archived since; else the dossier's own."""
    record = files.read_record(_record_path(folder))
    if not record:
        return _own_feature(folder)
    if "tasks" in record:
        return _attached_tasks(folder, Path(str(record["tasks"])))
    workspace = Workspace(Path(str(record.get("workspace"))))
    name = str(record.get("feature"))
    for folder_name in (name, name + ARCHIVED_SUFFIX):
        feature = Feature(workspace, folder_name)
        if feature.path.is_dir():
            return feature
    raise DossierError(
        "not_found",
        f"The plan {name} is no longer in {workspace.path}. "
        f"Where it is now, run `dossier plan attach {folder.slug}`.",
    )


def _attached_tasks(folder: Folder, path: Path) -> TaskList:
    if not path.is_file():
        raise DossierError(
            "not_found",
            f"There is no longer a task list at {path}. Check out its branch or, if it has moved, "
            f"run `dossier plan attach {folder.slug} FILE`.",
        )
    return TaskList(path)


def _own_feature(folder: Folder) -> Feature | None:
    workspace = own_workspace(folder)
    if not workspace.current_name:
        return None
    return workspace.feature()
