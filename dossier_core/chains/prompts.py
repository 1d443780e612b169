"""The prompt for one step: its task, what is known, and short summaries of the steps before it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dossier_core.chains.graph import Node
from dossier_core.chains.outputs import FORMATS, Fact
from dossier_core.chains.run import Output, Run
from dossier_core.model import limits
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.text import clip
from dossier_core.resources import asset
from dossier_core.store import inputs
from dossier_core.store.folder import Folder

_CONTEXT_CHARACTERS = 12_000
_FILES_CHARACTERS = 60_000


def usable(run: Run, facts: Sequence[Fact]) -> list[Fact]:
    allowed = ("approved",) if run.graph.policy == "verified-only" else ("approved", "candidate")
    return [fact for fact in facts if fact.approval in allowed]


def fact_line(fact: Fact) -> str:
    standing = (
        "from the user"
        if fact.source_type == "user"
        else f"{fact.approval}, {fact.confidence} confidence"
    )
    return f"- {fact.claim} ({standing}{f'; {fact.source}' if fact.source else ''})"


def _task(folder: Folder, store: Path, node: Node) -> str:
    own = (
        path
        for place in (folder.path / "chains", store / "context")
        if (path := place / "prompts" / f"{node.type}.md").is_file()
    )
    return node.prompt or next(map(inputs.read_text, own), asset(f"chains/prompts/{node.type}.md"))


def _excerpt(folder: Folder, artifact_id: str, most: int) -> str:
    if not (stored := folder.archive.find(artifact_id)):
        return f"({artifact_id} is missing from the archive.)"
    rows, cut = stored.read_lines(1, None, most)
    return "".join(rows) + f"\n(The rest is in {stored.artifact.path}.)" * cut


def _context(folder: Folder, run: Run, node: Node) -> str:
    try:
        with explained():
            if node.file:
                path = (
                    Path(run.graph.initialiser.workspace or folder.path).expanduser()
                    / Path(node.file).expanduser()
                )
                return f"From {path}:\n{clip(next(inputs.stream_text(path, limits.ARTIFACT), ''), _CONTEXT_CHARACTERS)}"
            return (
                _excerpt(folder, node.artifact, _CONTEXT_CHARACTERS)
                if node.artifact
                else node.text or f"Read {node.url}"
            )
    except DossierError as error:
        return f"(This could not be read: {error.message})"


def _reference(folder: Folder, output: Output) -> str:
    stored = folder.archive.find(output.artifact_id)
    return f"{output.summary}\nWhole: {Citation(output.artifact_id)} {stored.artifact.path if stored else '(missing)'}"


def _parts(
    folder: Folder, store: Path, run: Run, node: Node, facts: Sequence[Fact], notes: Sequence[str]
) -> Iterator[tuple[str, str]]:
    graph, strict = run.graph, run.graph.policy == "verified-only"
    yield f"Your step: {node.label}", _task(folder, store, node)
    yield "Request", graph.initialiser.request
    yield "Workspace", graph.initialiser.workspace
    rule = (
        "Use no facts but these, and no placeholder filler.\n"
        if strict and node.type != "investigate"
        else ""
    )
    yield (
        "Facts (the user's outrank the rest)",
        rule + "\n".join(map(fact_line, usable(run, facts))),
    )
    if node.type == "investigate":
        yield (
            "Rejected already; do not offer again",
            "\n".join(f"- {f.claim}" for f in facts if f.approval == "rejected"),
        )
    yield "Gaps", "\n".join(f"- {gap}" for gap in run.gaps)
    yield "What reviewers have said", "\n".join(f"- {note}" for note in notes)
    for name in graph.before(node.id, "midput"):
        yield f"Context: {graph.node(name).label}", _context(folder, run, graph.node(name))
    judged = run.maps_before(node.id) if node.type == "evaluate" else []
    # Research itself is withheld where it holds facts that may not be used.
    withheld = strict or any(fact.approval == "rejected" for fact in facts)
    for earlier in reversed(graph.upstream(node.id)):
        if (output := run.outputs.get(earlier.id)) in judged and output:
            yield (
                f"Files from {earlier.label}",
                _excerpt(folder, output.artifact_id, _FILES_CHARACTERS),
            )
        elif output and not (withheld and earlier.type == "investigate"):
            yield f"From {earlier.label}", _reference(folder, output)
    if feedback := run.feedback.get(node.id):
        last = run.outputs.get(node.id)
        yield (
            "Do this step again",
            feedback + (f"\nYour last attempt: {_reference(folder, last)}" if last else ""),
        )
    yield (
        "Your answer",
        FORMATS.get(
            node.type,
            "Plain Markdown, the essentials first: later steps are shown only its beginning.",
        ),
    )


def render(
    folder: Folder, store: Path, run: Run, node: Node, facts: Sequence[Fact], notes: Sequence[str]
) -> str:
    return "\n".join(
        f"# {heading}\n{text.strip()}\n"
        for heading, text in _parts(folder, store, run, node, facts, notes)
        if text
    )
