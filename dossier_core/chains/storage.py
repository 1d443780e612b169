"""A dossier's `chains/` and `runs/` folders."""

import json
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from dossier_core.chains import arrivals, courses
from dossier_core.chains import graph as graphs
from dossier_core.chains.graph import Graph
from dossier_core.chains.inventory import Inventory
from dossier_core.chains.run import Event, Run, reviews_of
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.ids import new_id, slugify
from dossier_core.model.notices import Notice
from dossier_core.resources import ASSETS
from dossier_core.store import files, inputs
from dossier_core.store.eventlog import EventLog, new_event_id
from dossier_core.store.folder import Folder
from dossier_core.store.names import spelling_in

TEMPLATES = ("build", "research", "portfolio")


def template(name: str) -> Graph:
    return _read_graph(ASSETS / "chains" / "templates" / f"{name}.yaml")


def _read_graph(path: Path) -> Graph:
    return graphs.from_yaml(inputs.read_text(path), where=path)


def _opening_comments(path: Path) -> str:
    if not path.exists():
        return ""
    rows = inputs.read_text(path).splitlines(keepends=True)
    return "".join(takewhile(lambda row: row.startswith("#"), rows))


def _stems_in(folder: Path, suffix: str) -> list[str]:
    return [name.removesuffix(suffix) for name in files.names_in(folder) if name.endswith(suffix)]


def _log(path: Path) -> EventLog:
    """The run's own file holds its start, and all of a run from before format 3."""
    return EventLog(path.with_suffix(""), early=[path])


def run_signature(path: Path) -> Hashable:
    """Changes whenever the run at this path does."""
    return _log(path).signature()


def read_run(path: Path) -> Run:
    with suppress(LookupError, TypeError):
        course = courses.choose(_log(path).events())
        return Run(
            path.stem, course.events, set_aside=course.set_aside, other_ends=course.other_ends
        )
    raise invalid(f"{path} has lost or damaged events, so the run cannot go on. Start a new one.")


def _id_after(known: list[str]) -> str:
    """Runs are listed by id, so a new one sorts last even if the clock has stepped back."""
    from ulid import ULID

    run_id = new_id("run")
    if known and run_id <= known[-1]:
        with suppress(ValueError):  # a file that someone named by hand
            last = ULID.from_str(known[-1].removeprefix("run_").upper())
            just_after = ULID.from_timestamp(last.milliseconds + 1)
            return f"run_{just_after}".lower()
    return run_id


class Chains:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._graphs = folder.path / "chains"
        self._runs = folder.path / "runs"

    def names(self) -> list[str]:
        return _stems_in(self._graphs, ".yaml")

    def name(self, typed: str) -> str:
        """A chain's name; given none, that of the only one."""
        known = self.names()
        if len(known) == 1 and not typed:
            return known[0]
        found = spelling_in(known, typed) or spelling_in(known, slugify(typed))
        if found:
            return found
        slug = self.folder.slug
        listed = ", ".join(known)
        if known and not typed:
            message = f"{slug} has several chains. Name one of: {listed}."
            raise DossierError("ambiguous_target", message, details={"candidates": known})
        hint = f"Chains: {listed}." if known else "`dossier chain new` makes one."
        missing = f'chain "{typed}"' if typed else "chain"
        raise DossierError("not_found", f"{slug} has no {missing}. {hint}")

    def path(self, name: str, suffix: str = ".yaml") -> Path:
        return self._graphs / f"{name}{suffix}"

    def graph(self, name: str) -> Graph:
        return _read_graph(self.path(name))

    def write(self, name: str, graph: Graph) -> None:
        """The comments that open the file are kept."""
        files.make_folder(self._graphs)
        path = self.path(name)
        files.write(path, _opening_comments(path) + graph.to_yaml(), commits=True)

    def run_ids(self) -> list[str]:
        """Oldest first."""
        return _stems_in(self._runs, ".jsonl")

    def run_path(self, run_id: str) -> Path:
        return self._runs / f"{run_id}.jsonl"

    def run(self, run_id: str) -> Run:
        """Given no id, the latest."""
        known = self.run_ids()
        if known and not run_id:
            run_id = known[-1]
        if run_id not in known:
            raise DossierError(
                "not_found",
                f'{self.folder.slug} has no run "{run_id}". `dossier chain list` shows its runs.',
            )
        return read_run(self.run_path(run_id))

    def runs(self) -> tuple[list[Run], list[str]]:
        """The runs, oldest first, and a message for each that cannot be read."""
        found = []
        problems: list[str] = []
        for run_id in self.run_ids():
            try:
                found.append(self.run(run_id))
            except DossierError as error:
                problems.append(Notice("unreadable", error.message))
        return found, problems

    def readable_runs(self) -> list[Run]:
        """Oldest first."""
        runs, _problems = self.runs()
        return runs

    def begin(self, name: str, graph: Graph, now: datetime, began_ns: int, author: str = "") -> str:
        first = {
            "seq": 0,
            "ts": now.isoformat(timespec="microseconds"),
            "event": "started",
            "author": author,
            "chain": name,
            "began_ns": began_ns,
            "graph": graph.to_data(),
            "id": new_event_id(),
            "follows": [],
        }
        run_id = _id_after(self.run_ids())
        if graph.writes_files:
            workspace = Path(graph.initialiser.workspace).expanduser()
            Inventory(self.folder.home, run_id).take(workspace)
        files.make_folder(self._runs)
        if arrivals.is_marked(self.path(name)):
            arrivals.mark(self.run_path(run_id))
        line = json.dumps(first, ensure_ascii=False) + "\n"
        files.write(self.run_path(run_id), line, commits=True)
        return run_id

    def append(self, run: Run, now: datetime, event: Event) -> None:
        """The caller holds the dossier's lock, and read `run` under it."""
        event = {"seq": len(run.events), "ts": now.isoformat(timespec="microseconds"), **event}
        if event["event"] == "review":
            fact_ids = {fact["id"] for fact in event["facts"]}
            event["revises"] = reviews_of(self.readable_runs(), fact_ids)
        log = _log(self.run_path(run.id))
        follows = [run.events[-1]["id"], *run.other_ends]
        event["id"] = log.append(self.folder.home, event, follows)
        run.other_ends = ()
        run.apply(event)
        if run.summarised:
            Inventory(self.folder.home, run.id).discard()
