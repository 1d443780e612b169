"""Builds the sample store by replaying `assets/demo.yaml` through the real use cases, with the clock set back."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from dossier_core.chains.edits import Operation
from dossier_core.model import citations
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id, slugify
from dossier_core.model.sections import SectionEdit
from dossier_core.resources import asset
from dossier_core.service import chain_editing, chain_running, planning
from dossier_core.service.context import Context
from dossier_core.service.creating import NewDossier, create
from dossier_core.service.meeting import mark_met
from dossier_core.service.opening import open_store
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import files
from dossier_core.store.root import Store


def build_demo(home: Path, cache: Path, now: datetime | None = None) -> None:
    today = now or datetime.now(UTC)
    moment = today
    ctx = open_store(Store(home, lambda: moment, cache), "agent").data
    text = re.sub(
        r"<([+-]\d+)d>", lambda m: str(ctx.store.today() + timedelta(int(m[1]))), asset("demo.yaml")
    )
    script = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    events = [
        (topic, step) for topic in script["topics"] for step in (topic, *topic.get("later", []))
    ]
    events += [(None, meeting) for meeting in script["meetings"]]
    created: dict[str, tuple[dict[str, str], str]] = {}
    for position, (topic, step) in enumerate(
        sorted(events, key=lambda event: -int(event[1]["days_ago"]))
    ):
        moment = today - timedelta(days=int(step["days_ago"]), hours=3, minutes=-4 * position)
        if topic is None:
            mark_met(ctx, step["lead"])
        elif step is topic:
            sources = _sources(topic)
            saved = create(
                ctx, NewDossier(topic["name"], topic["body"], topic["fields"], sources)
            ).data
            created[topic["name"]] = (
                dict(zip((s.ref for s in sources), saved.artifact_ids, strict=True)),
                saved.revision,
            )
        else:
            _replay(
                ctx._replace(actor=step.get("by", "agent")),
                topic["name"],
                step,
                *created[topic["name"]],
            )
    _plan(ctx, script["plan"])
    _chain(ctx, script["chain"], home.with_name("workspace"))
    ctx.store.catalog.close()


def _plan(ctx: Context, plan: dict[str, str]) -> None:
    feature = planning.init(ctx, ref=plan["topic"]).data.path
    for name in ("FEATURE.md", "STATE.md"):
        files.write(feature / name, plan[name])


def _chain(ctx: Context, chain: dict[str, str], workspace: Path) -> None:
    topic = chain["topic"]
    chain_editing.new(
        ctx, topic, "page", "portfolio", chain["goal"], str(workspace), [chain["fact"]]
    )
    context = Operation("add_context", "design", title="Tone", values={"text": chain["context"]})
    chain_editing.edit(ctx, topic, "page", [context])
    chain_running.submit(
        ctx, topic, chain_running.start(ctx, topic).data.run_id, "investigate", chain["findings"]
    )


def _sources(step: dict[str, Any]) -> list[NewArtifact]:
    """With fixed ids, so that the sample looks the same every time."""
    return [
        NewArtifact(
            s["title"],
            s["text"],
            s["type"],
            "txt",
            {"origin": s["origin"]},
            ref,
            derived_id("art", ref),
        )
        for ref, s in step.get("sources", {}).items()
    ]


def _replay(
    ctx: Context, name: str, step: dict[str, Any], ids: dict[str, str], first_revision: str
) -> None:
    edits = [
        SectionEdit(heading, citations.bind_refs(text, ids), replace=kind == "replace")
        for kind in ("append", "replace")
        for heading, text in step.get(kind, {}).items()
    ]
    base = first_revision if "stale" in step else ctx.store.locate(slugify(name)).read().revision
    try:
        save(
            ctx,
            slugify(name),
            SaveRequest(base, None, edits, step.get("fields", {}), _sources(step)),
        )
    except DossierError as error:
        if error.code != "concurrent_edit":  # which is what a stale step is there to cause
            raise
