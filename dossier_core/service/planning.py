"""Plans, named by the caller's folder or by the dossier that they are tied to."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import choice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import name_key
from dossier_core.plans import attachment, prompts, state, workspace
from dossier_core.plans.state import Evidence, Step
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

    @property
    def progress(self) -> str:
        return (
            f"{self.done}/{self.total}" if self.outcome in ("valid", "complete") else self.outcome
        )

    @property
    def summary(self) -> str:
        return f"plan {self.progress}{f': {self.current}' if self.outcome == 'valid' else ''}"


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
    if ref:
        folder = ctx.store.locate(ref)
        feature = attachment.feature_of(folder)
        return feature.workspace if feature else attachment.own_workspace(folder)
    if found := workspace.find(ctx.path(".")):
        return found
    raise DossierError(
        "not_found",
        f"There is no {workspace.FOLDER}/ in or above {ctx.path('.')}. `dossier plan init NAME` makes one.",
    )


def _feature(ctx: Context, ref: Ref) -> Feature:
    if not ref:
        return _workspace(ctx, "").feature()
    if feature := attachment.feature_of(folder := ctx.store.locate(ref)):
        return feature
    advice = f"`dossier plan attach {folder.slug}` ties one to it; `dossier plan init --dossier {folder.slug}` starts one."
    raise DossierError("not_found", f"{folder.slug} has no plan. {advice}")


def _announce(ctx: Context, ref: Ref) -> None:
    if ref:
        ctx.store.catalog.written(ctx.store.locate(ref).name)


def _status(feature: Feature) -> Result[Status]:
    plan = feature.plan()
    counts = (plan.done, len(plan.steps), plan.current.title if plan.current else None)
    found = Status(
        feature.name,
        plan.outcome,
        *counts,
        plan.risks,
        plan.errors,
        plan.without_evidence,
        plan.steps,
        feature.path,
    )
    unproven = [f"Ticked without evidence: {'; '.join(plan.without_evidence)}"] * bool(
        plan.without_evidence
    )
    return Result(found, unproven)


def status(ctx: Context, ref: Ref = "") -> Result[Status]:
    return _status(_feature(ctx, ref))


def status_of(folder: Folder) -> Status | None:
    """For showing beside a dossier: None if it has no plan, and a plan that cannot be read says why."""
    try:
        with explained():
            feature = attachment.feature_of(folder)
            return _status(feature).data if feature else None
    except DossierError as error:
        return Status(
            "", "not found" if error.code == "not_found" else "unreadable", errors=[error.message]
        )


def validate(ctx: Context, ref: Ref = "") -> Result[Status]:
    result = _status(feature := _feature(ctx, ref))
    try:
        prompts.require_usable(feature, feature.plan())
    except DossierError as error:
        error.data = result.data
        raise
    return result


def init(ctx: Context, name: str = "", ref: Ref = "") -> Result[Started]:
    folder = ctx.store.locate(ref) if ref else None
    place = attachment.own_workspace(folder) if folder else workspace.place_for(ctx.path("."))
    feature, created = place.init(
        name or place.current_name or (folder.slug if folder else "current-feature")
    )
    context, gaps = place.context()
    warnings = [f"This repository has no {name}; assistants plan better with one." for name in gaps]
    if folder:
        if (
            (before := status_of(folder))
            and before.path
            and not before.path.is_relative_to(place.path)
        ):
            warnings.append(
                f"This replaces the plan in {before.path}. There, `dossier plan attach {ref}` brings it back."
            )
        attachment.attach(folder, None)
        _announce(ctx, ref)
    advice = f"Fill in {feature.path / 'FEATURE.md'}, then run `dossier plan run{f' --dossier {ref}' if ref else ''}`."
    return Result(Started(feature.name, feature.path, created, context), warnings, [advice])


def list_features(ctx: Context, ref: Ref = "") -> Result[list[Listed]]:
    place = _workspace(ctx, ref)
    features = [Feature(place, name) for name in place.names()]
    return Result(
        [
            Listed(f.name, f.name == place.current_name, f.archived, _status(f).data.progress)
            for f in features
        ]
    )


def switch(ctx: Context, name: str, ref: Ref = "") -> Result[Status]:
    return _status(_workspace(ctx, ref).switch(name))


def archive(ctx: Context, name: str = "", ref: Ref = "") -> Result[Path]:
    return Result(_workspace(ctx, ref).archive(name or _feature(ctx, ref).name))


def ignore(ctx: Context) -> Result[Path]:
    return Result((workspace.find(ctx.path(".")) or workspace.place_for(ctx.path("."))).ignore())


def export(ctx: Context, ref: Ref = "") -> Result[list[Path]]:
    return Result(_workspace(ctx, ref).export_templates())


def attach(ctx: Context, ref: Ref, *, detach: bool = False) -> Result[Status | None]:
    """Tie the current feature of the caller's folder to a dossier."""
    folder = ctx.store.locate(ref)
    attachment.attach(folder, None if detach else _feature(ctx, ""))
    _announce(ctx, ref)
    return Result(status_of(folder))


def prompt(ctx: Context, kind: str, ref: Ref = "", *, guarded: bool = True) -> Result[Prompt]:
    """`run` picks the kind from the saved state."""
    feature = _feature(ctx, ref)
    plan = feature.plan()
    kind = choice("kind of prompt", kind, (*prompts.KINDS, "run"))
    kind = prompts.next_kind(plan) if kind == "run" else kind
    if guarded:
        prompts.guard(feature, plan, kind)
        if kind in prompts.EXECUTION and plan.outcome == "complete":
            done = f"{feature.name} is complete: all {plan.done} steps are done. `dossier plan drift` audits the result.\n"
            return Result(Prompt("complete", feature.name, done), _status(feature).warnings)
    return Result(Prompt(kind, feature.name, prompts.render(feature, plan, kind)))


def finish_step(ctx: Context, evidence: Evidence, ref: Ref = "", step: str = "") -> Result[Status]:
    """`step` names the one that the caller did, so that it cannot tick a later one by accident."""
    feature = _feature(ctx, ref)
    with locked(feature.path):
        prompts.require_usable(feature, plan := state.parse(text := feature.raw_state()))
        if not plan.current:
            raise invalid(f"{feature.name} is complete: there is no step to finish.")
        if step and name_key(step) != name_key(plan.current.title):
            raise DossierError(
                "concurrent_edit",
                f'The current step is "{plan.current.title}", not "{step}". Nothing was changed.',
            )
        files.write(feature.path / "STATE.md", state.finish_step(text, evidence), commits=True)
        result = _status(feature)
    _announce(ctx, ref)
    return result
