"""Chains and runs that sync brought, whose paths nobody on this machine has yet seen.

A hidden file beside one marks it, until a person has been told where it would read or write.
"""

from pathlib import Path, PurePosixPath

from dossier_core.chains.graph import Graph
from dossier_core.chains.run import Run
from dossier_core.store import files
from dossier_core.store.folder import Folder


def _marker(path: Path) -> Path:
    return path.with_name(f".{path.stem}.arrived")


def mark(path: Path, *, sync: bool = True) -> None:
    """`path` is a chain's file or a run's, which need not be there yet."""
    if not is_marked(path):
        files.write(_marker(path), b"", sync=sync)


def is_marked(path: Path) -> bool:
    return _marker(path).exists()


def clear(path: Path) -> None:
    _marker(path).unlink(missing_ok=True)


def outside_places(graph: Graph) -> list[str]:
    """What a run of it reads or writes beyond its own topic."""
    places = [node.file for node in graph.nodes if _leads_out(node.file)]
    if graph.initialiser.workspace:
        places.insert(0, graph.initialiser.workspace)
    return places


def _leads_out(file: str) -> bool:
    return file.startswith(("/", "~")) or ".." in PurePosixPath(file).parts


def warning(folder: Folder, run: Run) -> str:
    """Empty if the run may go on."""
    places = outside_places(run.graph)
    if not places or not is_marked(folder.path / "runs" / f"{run.id}.jsonl"):
        return ""
    return f"This came from another machine, and uses {', '.join(places)} on this one."
