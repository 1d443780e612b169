"""Binding an agent's session to a dossier, and handing it what it needs to resume."""

from typing import NamedTuple

from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import context_files
from dossier_core.service.context import Context
from dossier_core.service.reading import Recall, recall
from dossier_core.store.sessions import SessionFile

_CAPABILITIES = (
    "mcp",
    "session_start_hook",
    "session_end_hook",
    "pre_compaction_hook",
    "transcript_capture",
)


class Resumed(NamedTuple):
    session_id: str
    state: Recall | None
    revision: str | None
    distillation_guide: str
    operating_instructions: str


class Binding(NamedTuple):
    session_id: str
    dossier_id: str = ""
    slug: str = ""
    name: str = ""


def _file(ctx: Context) -> SessionFile:
    if not ctx.session_id:
        raise DossierError(
            "harness_capability_unavailable",
            "This call carries no session id, so there is no session to bind.",
            next_actions=[
                "Pass session_id, or use dossier_recall and save with its revision. `dossier init` mends this."
            ],
        )
    return SessionFile(ctx.store.home, ctx.session_id)


def bound_id(ctx: Context) -> str:
    return _file(ctx).read().dossier_id if ctx.session_id else ""


def active(ctx: Context) -> Result[Binding]:
    if not (dossier_id := _file(ctx).read().dossier_id):
        return Result(Binding(ctx.session_id))
    folder = ctx.store.locate(dossier_id)
    return Result(Binding(ctx.session_id, dossier_id, folder.slug, folder.read().fields.name))


def switch(ctx: Context, ref: Ref) -> Result[Binding]:
    """Bind the session. A reference that finds nothing leaves the old binding as it was."""
    file = _file(ctx)
    folder = ctx.store.locate(ref, by_name=True)
    version = folder.read()
    if file.read().dossier_id != version.id:
        claude_code = ctx.actor != "cli"
        binding = {
            "session_binding_id": ctx.session_id,
            "harness": "claude-code" if claude_code else "cli",
            "dossier_id": version.id,
            "bound_at": stamp(ctx.store.now()),
            "last_seen_revision": "",
            "capabilities": dict.fromkeys(_CAPABILITIES, claude_code),
            "turns_since_save": 0,
            "reminded": False,
        }
        file.update(binding, sync=True)
    return Result(Binding(ctx.session_id, version.id, folder.slug, version.fields.name))


def resume(ctx: Context, ref: Ref = "", *, paged: bool = True) -> Result[Resumed]:
    """Bind to `ref` if one is given, and answer the bound dossier's state with the guide."""
    if ref:
        ref = switch(ctx, ref).data.slug
    guides = [
        context_files.text_of(ctx, name)
        for name in (context_files.GUIDE, context_files.INSTRUCTIONS)
    ]
    if not (ref := ref or _file(ctx).read().dossier_id):
        advice = "No dossier is bound. Pass an id to bind one; dossier_list shows them."
        return Result(Resumed(ctx.session_id, None, None, *guides), next_actions=[advice])
    state, warnings, next_actions = recall(ctx, ref, page=1 if paged else None)
    gaps = _capture_gaps(ctx, ref)
    today, after = ctx.store.today(), ctx.store.config.monitor_days
    due = [
        monitor
        for monitor in state.monitors
        if monitor.is_due(after) and state.frontmatter.fields.live
    ]
    next_actions = [
        *next_actions,
        *(f"Poll {m.label} {m.url} ({m.age(today)}): {m.why}" for m in due),
    ]
    if (plan := state.plan) and plan.outcome == "valid":
        next_actions.insert(
            0,
            f'The plan is at {plan.progress}; its current step is "{plan.current}" '
            f"(files in {plan.path}). Finish it with dossier_plan.",
        )
    return Result(
        Resumed(ctx.session_id, state, state.revision, *guides), [*warnings, *gaps], next_actions
    )


def _capture_gaps(ctx: Context, ref: Ref) -> list[str]:
    """Transcripts that could not be archived since the state was last written."""
    gaps: list[str] = []
    for entry in reversed(ctx.store.locate(ref).audit.entries()):
        if entry.event == "transcript_capture_unavailable":
            gaps.append(
                f"A session's transcript was not archived on {entry.ts:%Y-%m-%d}: {entry.message}"
            )
        elif entry.session_id and entry.before_revision != entry.after_revision and entry.actor:
            break
    return gaps[:3]
