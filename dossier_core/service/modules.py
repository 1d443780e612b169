"""The modules of use cases that `DossierService` offers, each imported when it is first named.

The app's first screen needs few of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dossier_core.service import activity as activity
    from dossier_core.service import board as board
    from dossier_core.service import briefing as briefing
    from dossier_core.service import candidates as candidates
    from dossier_core.service import chain_editing as chain_editing
    from dossier_core.service import chain_reports as chain_reports
    from dossier_core.service import chain_running as chain_running
    from dossier_core.service import chain_viewing as chain_viewing
    from dossier_core.service import conflicts as conflicts
    from dossier_core.service import context_files as context_files
    from dossier_core.service import delegating as delegating
    from dossier_core.service import drafts as drafts
    from dossier_core.service import exporting as exporting
    from dossier_core.service import history as history
    from dossier_core.service import linking as linking
    from dossier_core.service import meeting as meeting
    from dossier_core.service import merging as merging
    from dossier_core.service import own_edits as own_edits
    from dossier_core.service import planning as planning
    from dossier_core.service import preferences as preferences
    from dossier_core.service import promoting as promoting
    from dossier_core.service import reading as reading
    from dossier_core.service import renaming_leads as renaming_leads
    from dossier_core.service import saving as saving
    from dossier_core.service import searching as searching
    from dossier_core.service import sources as sources
    from dossier_core.service import token_counts as token_counts
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__package__}.{name}")
