"""The prompt for one step: its task, what is known, and short summaries of the steps before it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains import arrivals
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
_PLAIN_FORMAT = "Plain Markdown, the essentials first: later steps are shown only its beginning."
_ONLY_FACTS = (
    "Use no facts but these, and no placeholder filler. Where they leave a section empty, drop it: "
    "generic projects, stock portraits and invented honours, employers or testimonials are refused."
)


class _Part(NamedTuple):
    heading: str
    text: str  # a part with none is left out


def usable(run: Run, facts: Sequence[Fact]) -> list[Fact]:
    allowed = {"approved"}
    if not run.graph.verified_only:
        allowed.add("candidate")
    return [fact for fact in facts if fact.approval in allowed]


def fact_line(fact: Fact) -> str:
    if fact.source_type == "user":
        standing = "from the user"
    else:
        standing = f"{fact.approval}, {fact.confidence} confidence"
    if fact.source:
        standing += f"; {fact.source}"
    return f"- {fact.claim} ({standing})"


def render(
    folder: Folder, store: Path, run: Run, node: Node, facts: Sequence[Fact], notes: Sequence[str]
) -> str:
    parts = [
        _Part(f"Your step: {node.label}", _task(folder, store, node)),
        _Part("Request", run.graph.initialiser.request),
        _Part("Workspace", run.graph.initialiser.workspace),
        _Part("Facts (the user's outrank the rest)", _known_facts(run, node, facts)),
        _Part("Rejected already; do not offer again", _rejected_facts(node, facts)),
        _Part("Gaps", _bullets(run.gaps)),
        _Part("What reviewers have said", _bullets(notes)),
        *_contexts(folder, run, node),
        *_earlier_outputs(folder, run, node, facts),
        _Part("Do this step again", _feedback(folder, run, node)),
        _Part("Your answer", FORMATS.get(node.type, _PLAIN_FORMAT)),
    ]
    return "\n".join(f"# {part.heading}\n{part.text.strip()}\n" for part in parts if part.text)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _task(folder: Folder, store: Path, node: Node) -> str:
    """The node's own prompt, else its type's: the dossier's, the store's or the bundled one."""
    if node.prompt:
        return node.prompt
    for place in (folder.path / "chains", store / "context"):
        path = place / "prompts" / f"{node.type}.md"
        if path.is_file():
            return inputs.read_text(path)
    return asset(f"chains/prompts/{node.type}.md")


def _known_facts(run: Run, node: Node, facts: Sequence[Fact]) -> str:
    listed = "\n".join(fact_line(fact) for fact in usable(run, facts))
    if run.graph.verified_only and node.type != "investigate":
        return f"{_ONLY_FACTS}\n{listed}"
    return listed


def _rejected_facts(node: Node, facts: Sequence[Fact]) -> str:
    if node.type != "investigate":
        return ""
    return _bullets(fact.claim for fact in facts if fact.approval == "rejected")


def _contexts(folder: Folder, run: Run, node: Node) -> Iterator[_Part]:
    for context_id in run.graph.before(node.id, "midput"):
        context = run.graph.node(context_id)
        try:
            with explained():
                text = _context_text(folder, run, context)
        except DossierError as error:
            text = f"(This could not be read: {error.message})"
        yield _Part(f"Context: {context.label}", text)


def _context_text(folder: Folder, run: Run, context: Node) -> str:
    if context.file:
        base = Path(run.graph.initialiser.workspace or folder.path).expanduser()
        path = base / Path(context.file).expanduser()
        warning = arrivals.warning(folder, run)
        if warning:
            return f"({path} was not read. {warning})"
        beginning = next(inputs.stream_text(path, limits.ARTIFACT), "")
        return f"From {path}:\n{clip(beginning, _CONTEXT_CHARACTERS)}"
    if context.artifact:
        return _excerpt(folder, context.artifact, _CONTEXT_CHARACTERS)
    return context.text or f"Read {context.url}"


def _earlier_outputs(
    folder: Folder, run: Run, node: Node, facts: Sequence[Fact]
) -> Iterator[_Part]:
    """The earliest first. Only an evaluation is shown the files themselves."""
    judged: list[Output] = []
    if node.type == "evaluate":
        judged = run.maps_before(node.id)
    # Research itself is withheld where it holds facts that may not be used.
    any_rejected = any(fact.approval == "rejected" for fact in facts)
    withhold_research = run.graph.verified_only or any_rejected
    for earlier in reversed(run.graph.upstream(node.id)):
        output = run.outputs.get(earlier.id)
        if not output or (withhold_research and earlier.type == "investigate"):
            continue
        if output in judged:
            file_map = _excerpt(folder, output.artifact_id, _FILES_CHARACTERS)
            yield _Part(f"Files from {earlier.label}", file_map)
        else:
            yield _Part(f"From {earlier.label}", _reference(folder, output))


def _feedback(folder: Folder, run: Run, node: Node) -> str:
    feedback = run.feedback.get(node.id, "")
    last_attempt = run.outputs.get(node.id)
    if feedback and last_attempt:
        return f"{feedback}\nYour last attempt: {_reference(folder, last_attempt)}"
    return feedback


def _excerpt(folder: Folder, artifact_id: str, budget: int) -> str:
    stored = folder.archive.find(artifact_id)
    if not stored:
        return f"({artifact_id} is missing from the archive.)"
    rows, was_cut = stored.read_lines(first=1, last=None, budget=budget)
    text = "".join(rows)
    if was_cut:
        text += f"\n(The rest is in {stored.artifact.path}.)"
    return text


def _reference(folder: Folder, output: Output) -> str:
    stored = folder.archive.find(output.artifact_id)
    where = stored.artifact.path if stored else "(missing)"
    return f"{output.summary}\nWhole: {Citation(output.artifact_id)} {where}"
