"""Plans, named by the caller's folder or by the dossier that they are tied to."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import choice
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import name_key
from dossier_core.plans import attachment, prompts, state, task_list, tasks, workspace
from dossier_core.plans.evidence import missing_files
from dossier_core.plans.state import Evidence, Step
from dossier_core.plans.task_list import TaskList
from dossier_core.plans.workspace import Feature, Workspace
from dossier_core.service.context import Context
from dossier_core.store import files
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked


class Status(NamedTuple):
    feature: str
    outcome: str
    done: int = 0
    total: int = 0
    current: str | None = None
    risks: Sequence[str] = ()
    errors: Sequence[str] = ()
    without_evidence: Sequence[str] = ()
    steps: Sequence[Step] = ()
    path: Path | None = None
    file: str = "STATE.md"  # the one in `path` that holds the steps

    @property
    def progress(self) -> str:
        if self.outcome in ("valid", "complete"):
            return f"{self.done}/{self.total}"
        return self.outcome

    @property
    def summary(self) -> str:
        if self.outcome == "valid":
            return f"plan {self.progress}: {self.current}"
        return f"plan {self.progress}"


class Started(NamedTuple):
    feature: str
    path: Path
    created: Sequence[Path]
    context: Sequence[str]


class Listed(NamedTuple):
    feature: str
    current: bool
    archived: bool
    progress: str


class Prompt(NamedTuple):
    kind: str  # "complete" when there is nothing left to do
    feature: str
    prompt: str


def _workspace(ctx: Context, ref: Ref) -> Workspace:
    if not ref:
        return _callers_workspace(ctx)
    folder = ctx.store.locate(ref)
    feature = attachment.feature_of(folder)
    if isinstance(feature, TaskList):
        raise invalid(
            f"{folder.slug} follows {feature.state_path}, which is spec-kit's to manage. "
            f"`dossier plan attach {folder.slug} FILE` follows another."
        )
    if feature:
        return feature.workspace
    return attachment.own_workspace(folder)


def _callers_workspace(ctx: Context) -> Workspace:
    here = ctx.path(".")
    found = workspace.find(here)
    if not found:
        raise DossierError(
            "not_found",
            f"There is no {workspace.FOLDER}/ in or above {here}. "
            "`dossier plan init NAME` makes one.",
        )
    return found


def _callers_feature(ctx: Context) -> Feature | TaskList:
    """A `.handoff/` comes before a task list that was not named."""
    here = ctx.path(".")
    if here.is_file() and here.name.lower() == task_list.FILE:
        return task_list.at(here)
    if not workspace.find(here):
        found = task_list.find(here)
        if found:
            return found
    return _callers_workspace(ctx).feature()


def _feature(ctx: Context, ref: Ref) -> Feature | TaskList:
    if not ref:
        return _callers_feature(ctx)
    folder = ctx.store.locate(ref)
    feature = attachment.feature_of(folder)
    if not feature:
        raise DossierError(
            "not_found",
            f"{folder.slug} has no plan. `dossier plan attach {folder.slug}` ties one to it; "
            f"`dossier plan init --dossier {folder.slug}` starts one.",
        )
    return feature


def _announce_change(ctx: Context, ref: Ref) -> None:
    if ref:
        ctx.store.catalog.written(ctx.store.locate(ref).name)


def _status(feature: Feature | TaskList) -> Result[Status]:
    plan = feature.plan()
    found = Status(
        feature=feature.name,
        outcome=plan.outcome,
        done=plan.done,
        total=len(plan.steps),
        current=plan.current.title if plan.current else None,
        risks=plan.risks,
        errors=plan.errors,
        without_evidence=plan.without_evidence,
        steps=plan.steps,
        path=feature.path,
        file=feature.state_path.name,
    )
    warnings = []
    if plan.without_evidence:
        titles = "; ".join(plan.without_evidence)
        warnings.append(Notice("incomplete", f"Ticked without evidence: {titles}"))
    return Result(found, warnings)


def status(ctx: Context, ref: Ref = "") -> Result[Status]:
    return _status(_feature(ctx, ref))


def status_of(folder: Folder) -> Status | None:
    """For showing beside a dossier: None if it has no plan. One that cannot be read says why."""
    try:
        with explained():
            feature = attachment.feature_of(folder)
            if not feature:
                return None
            return _status(feature).data
    except DossierError as error:
        outcome = "not found" if error.code == "not_found" else "unreadable"
        return Status(feature="", outcome=outcome, errors=[error.message])


def validate(ctx: Context, ref: Ref = "") -> Result[Status]:
    feature = _feature(ctx, ref)
    result = _status(feature)
    try:
        prompts.require_usable(feature, feature.plan())
    except DossierError as error:
        error.data = result.data
        raise
    return result


def init(ctx: Context, name: str = "", ref: Ref = "") -> Result[Started]:
    """Start a feature in the caller's repository or, given a dossier, in that."""
    if ref:
        return _init_in_dossier(ctx, name, ref)
    place = workspace.place_for(ctx.path("."))
    name = name or place.current_name or "current-feature"
    return _start_feature(place, name, run_command="dossier plan run")


def _init_in_dossier(ctx: Context, name: str, ref: Ref) -> Result[Started]:
    folder = ctx.store.locate(ref)
    place = attachment.own_workspace(folder)
    name = name or place.current_name or folder.slug
    result = _start_feature(place, name, run_command=f"dossier plan run --dossier {ref}")
    attached = status_of(folder)
    if attached and attached.path and not attached.path.is_relative_to(place.path):
        replaced = (
            f"This replaces the plan in {attached.path}. "
            f"There, `dossier plan attach {ref}` brings it back."
        )
        result = result.warn(Notice("plan", replaced))
    attachment.attach(folder, feature=None)
    _announce_change(ctx, ref)
    return result


def _start_feature(place: Workspace, name: str, *, run_command: str) -> Result[Started]:
    feature, created = place.init(name)
    context, gaps = place.context()
    started = Started(feature=feature.name, path=feature.path, created=created, context=context)
    warnings = [
        Notice("incomplete", f"This repository has no {gap}; assistants plan better with one.")
        for gap in gaps
    ]
    advice = f"Fill in {feature.path / 'FEATURE.md'}, then run `{run_command}`."
    return Result(started, warnings, next_actions=[advice])


def list_features(ctx: Context, ref: Ref = "") -> Result[list[Listed]]:
    place = _workspace(ctx, ref)
    return Result([_listed(Feature(place, name)) for name in place.names()])


def _listed(feature: Feature) -> Listed:
    return Listed(
        feature=feature.name,
        current=feature.name == feature.workspace.current_name,
        archived=feature.archived,
        progress=_status(feature).data.progress,
    )


def switch(ctx: Context, name: str, ref: Ref = "") -> Result[Status]:
    return _status(_workspace(ctx, ref).switch(name))


def archive(ctx: Context, name: str = "", ref: Ref = "") -> Result[Path]:
    place = _workspace(ctx, ref)
    name = name or _feature(ctx, ref).name
    return Result(place.archive(name))


def ignore(ctx: Context) -> Result[Path]:
    here = ctx.path(".")
    place = workspace.find(here) or workspace.place_for(here)
    return Result(place.ignore())


def export(ctx: Context, ref: Ref = "") -> Result[list[Path]]:
    return Result(_workspace(ctx, ref).export_templates())


def attach(
    ctx: Context, ref: Ref, *, detach: bool = False, tasks_file: str = ""
) -> Result[Status | None]:
    """Tie the current feature of the caller's folder, or a spec-kit task list, to a dossier."""
    folder = ctx.store.locate(ref)
    if detach:
        attachment.attach(folder, feature=None)
    elif tasks_file:
        named = task_list.at(ctx.path(tasks_file))
        prompts.require_usable(named, named.plan())
        attachment.attach(folder, named)
    else:
        attachment.attach(folder, _callers_feature(ctx))
    _announce_change(ctx, ref)
    return Result(status_of(folder))


def prompt(ctx: Context, kind: str, ref: Ref = "", *, guarded: bool = True) -> Result[Prompt]:
    """`run` picks the kind from the saved state."""
    feature = _feature(ctx, ref)
    plan = feature.plan()
    kind = choice("kind of prompt", kind, (*prompts.KINDS, "run"))
    if kind == "run":
        kind = prompts.next_kind(plan)
    if guarded:
        prompts.require_ready(feature, plan, kind)
        if kind in prompts.EXECUTION and plan.outcome == "complete":
            return _nothing_left(feature, steps_done=plan.done)
    if isinstance(feature, TaskList):
        slug = ctx.store.locate(ref).slug if ref else ""
        text = prompts.render_for_tasks(feature, plan, kind, slug)
    else:
        text = prompts.render(feature, plan, kind)
    return Result(Prompt(kind=kind, feature=feature.name, prompt=text))


def _nothing_left(feature: Feature | TaskList, steps_done: int) -> Result[Prompt]:
    text = (
        f"{feature.name} is complete: all {steps_done} steps are done. "
        "`dossier plan drift` audits the result.\n"
    )
    complete = Prompt(kind="complete", feature=feature.name, prompt=text)
    return Result(complete, _status(feature).warnings)


def finish_step(ctx: Context, evidence: Evidence, ref: Ref = "", step: str = "") -> Result[Status]:
    """`step` names the one that the caller did, so that it cannot tick a later one by accident."""
    feature = _feature(ctx, ref)
    with locked(feature.path):
        files.write(feature.state_path, _finished(feature, evidence, step), commits=True)
        result = _status(feature)
    _announce_change(ctx, ref)
    return result.warn(*_evidence_notices(ctx, feature, evidence))


def _finished(feature: Feature | TaskList, evidence: Evidence, step: str) -> str:
    """The plan's text with the step ticked."""
    text = feature.raw_state()
    read = tasks.parse if isinstance(feature, TaskList) else state.parse
    plan = read(text)
    prompts.require_usable(feature, plan)
    if not plan.current:
        raise invalid(f"{feature.name} is complete: there is no step to finish.")
    if isinstance(feature, TaskList):
        return tasks.tick(text, tasks.choose(plan, step))
    if step and name_key(step) != name_key(plan.current.title):
        raise DossierError(
            "concurrent_edit",
            f'The current step is "{plan.current.title}", not "{step}". Nothing was changed.',
        )
    return state.finish_step(text, evidence)


def _evidence_notices(
    ctx: Context, feature: Feature | TaskList, evidence: Evidence
) -> Iterator[Notice]:
    here = ctx.path(".")
    top = feature.repository or feature.path
    missing = missing_files(evidence.files, folders=[here, top, feature.path])
    if missing:
        places = " or ".join(dict.fromkeys(map(str, (here, top))))
        names = ", ".join(missing)
        yield Notice("incomplete", f"The step is ticked, but {places} has no {names}.")
    if isinstance(feature, TaskList) and (evidence.commands or evidence.result):
        yield Notice(
            "left_out",
            f"{feature.state_path.name} has no place for evidence, so only the tick was written.",
        )
