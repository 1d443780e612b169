"""Binding an agent's session to a dossier, and handing it what it needs to resume."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.ask import Reported
from dossier_core.model.date_format import day_text
from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.service import context_files
from dossier_core.service.context import Context
from dossier_core.service.reading import Recall, recall
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.sessions import SessionFile

_GAPS_NAMED = 3
_SUBAGENT_ADVICE = (
    "You are a subagent, so the session's binding is unchanged. Name this dossier in each call."
)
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
    asks: Sequence[Reported] = ()  # the open ones, which `people/resuming.py` adds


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
                "Pass session_id, or use dossier_recall and save with its revision. "
                "`dossier init` mends this."
            ],
        )
    return SessionFile(ctx.store.home, ctx.session_id)


def _binding(ctx: Context, folder: Folder, version: Document) -> Binding:
    return Binding(
        session_id=ctx.session_id, dossier_id=version.id, slug=folder.slug, name=version.fields.name
    )


def bound_id(ctx: Context) -> str:
    if not ctx.session_id:
        return ""
    return _file(ctx).read().dossier_id


def binds_on_promoting(ctx: Context) -> bool:
    """A new dossier becomes the topic of a session that has none, unless a subagent made it."""
    return bool(ctx.session_id) and not ctx.agent_id and not bound_id(ctx)


def active(ctx: Context) -> Result[Binding]:
    dossier_id = _file(ctx).read().dossier_id
    if not dossier_id:
        return Result(Binding(session_id=ctx.session_id))
    folder = ctx.store.locate(dossier_id)
    return Result(_binding(ctx, folder, folder.read()))


def switch(ctx: Context, ref: Ref) -> Result[Binding]:
    """Bind the session. A reference that finds nothing leaves the old binding as it was.

    So does a subagent, whose session is its parent's.
    """
    file = _file(ctx)
    folder = ctx.store.locate(ref, by_name=True)
    version = folder.read()
    if ctx.agent_id:
        return Result(_binding(ctx, folder, version))
    if file.read().dossier_id != version.id:
        is_claude_code = ctx.actor != "cli"
        binding = {
            "session_binding_id": ctx.session_id,
            "harness": "claude-code" if is_claude_code else "cli",
            "dossier_id": version.id,
            "bound_at": stamp(ctx.store.now()),
            "last_seen_revision": "",
            "capabilities": dict.fromkeys(_CAPABILITIES, is_claude_code),
            "turns_since_save": 0,
            "reminded": False,
        }
        file.update(binding, sync=True)
    file.note_activity(ctx.store.now(), cwd=ctx.cwd, transcript_path=ctx.transcript_path)
    return Result(_binding(ctx, folder, version))


def resume(ctx: Context, ref: Ref = "", *, paged: bool = True) -> Result[Resumed]:
    """Bind to `ref` if one is given, and answer the bound dossier's state with the guide."""
    if ref:
        bound = switch(ctx, ref).data.slug
    else:
        bound = _file(ctx).read().dossier_id
    resumed = Resumed(
        session_id=ctx.session_id,
        state=None,
        revision=None,
        distillation_guide=context_files.text_of(ctx, context_files.GUIDE),
        operating_instructions=context_files.text_of(ctx, context_files.INSTRUCTIONS),
    )
    if not bound:
        advice = "No dossier is bound. Pass an id to bind one; dossier_list shows them."
        return Result(resumed, next_actions=[advice])
    recalled = recall(ctx, bound, page=1 if paged else None)
    state = recalled.data
    actions = [*_plan_actions(state), *recalled.next_actions, *_monitor_actions(ctx, state)]
    if ref and ctx.agent_id:
        actions.append(_SUBAGENT_ADVICE)
    return Result(
        resumed._replace(state=state, revision=state.revision),
        warnings=[*recalled.warnings, *_capture_gaps(ctx, bound)],
        next_actions=actions,
    )


def _plan_actions(state: Recall) -> list[str]:
    plan = state.plan
    if not plan or plan.outcome != "valid":
        return []
    return [
        f'The plan is at {plan.progress}; its current step is "{plan.current}" '
        f"(files in {plan.path}). Finish it with dossier_plan."
    ]


def _monitor_actions(ctx: Context, state: Recall) -> list[str]:
    if not state.frontmatter.fields.live:
        return []
    actions = []
    for monitor in state.monitors:
        if monitor.is_due(ctx.store.config.monitor_days):
            age = monitor.age(ctx.store.today())
            actions.append(f"Poll {monitor.label} {monitor.url} ({age}): {monitor.why}")
    return actions


def _capture_gaps(ctx: Context, ref: Ref) -> list[Notice]:
    """Transcripts that could not be archived since a session last wrote the state."""
    gaps = []
    for entry in reversed(ctx.store.locate(ref).audit.entries()):
        if entry.event == "transcript_capture_unavailable":
            day = day_text(entry.ts.astimezone().date())
            message = f"A session's transcript was not archived on {day}: {entry.message}"
            gaps.append(Notice("transcript_gap", message))
        elif entry.session_id and entry.actor and entry.before_revision != entry.after_revision:
            break
    return gaps[:_GAPS_NAMED]
