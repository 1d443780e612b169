"""New dossiers: from a name and a body, or from files."""

from collections.abc import Sequence
from pathlib import Path

from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.founding import NewDossier as NewDossier
from dossier_core.service.founding import create as create
from dossier_core.service.importing.report import Imported as Imported
from dossier_core.service.material import file_artifact as file_artifact


def import_files(ctx: Context, paths: Sequence[Path], lead: str = "") -> Result[list[Imported]]:
    """Make a dossier of each file, and of each note and document in a folder.

    One that fails does not stop the rest.
    """
    # Imported here, since most who create a dossier import nothing.
    from dossier_core.service.importing.running import ImportRequest, import_paths

    return import_paths(ctx, ImportRequest(paths=paths, lead=lead))
