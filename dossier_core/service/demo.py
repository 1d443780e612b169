"""Builds the sample store by replaying `assets/demo.yaml` through the real use cases.

What has a `days_ago` in the script is a happening, and is played in order with the clock set back.
For a new kind, write a function that plays one entry and list its entries in `_happenings`. What
has no date is added at the end of `build_demo`.
"""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml

from dossier_core.chains.edits import Operation
from dossier_core.model import citations, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id, slugify
from dossier_core.model.people import WORKING_WITH
from dossier_core.model.sections import SectionEdit
from dossier_core.resources import asset
from dossier_core.service import chain_editing, chain_running, demo_pdf, planning
from dossier_core.service.context import Context
from dossier_core.service.creating import NewDossier, create
from dossier_core.service.material import file_artifact
from dossier_core.service.meeting import mark_met
from dossier_core.service.opening import open_store
from dossier_core.service.people import asks, capturing, persons
from dossier_core.service.saving import SaveRequest, save
from dossier_core.service.syncing import connecting, rounds, sharing
from dossier_core.store import config, files
from dossier_core.store.root import Store

_Entry = dict[str, Any]  # a mapping in the script; all of its plain values are text
_RELATIVE_DATE = re.compile(r"<(?P<days>[+-]\d+)d>")
_HEAD_START = timedelta(hours=3)  # so that what happened today is in the past
_PAUSE = timedelta(minutes=2)  # so that no two happenings share a time
_SAMPLE_MARK = "A sample page: this person is invented."


class _Happening(NamedTuple):
    entry: _Entry
    play: Callable[[Context, _Entry], None]
    actor: str = "agent"  # unless the entry says `by`

    @property
    def days_ago(self) -> int:
        return int(self.entry["days_ago"])


class _Topic:
    """One sample dossier, and what its later saves need to know of its creation."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._first_revision = ""
        self._artifact_ids: dict[str, str] = {}  # by the names that the script cites them by

    def create(self, ctx: Context, entry: _Entry) -> None:
        with _sources(entry) as sources:
            new = NewDossier(
                name=self._name, body=entry["body"], fields=entry["fields"], artifacts=sources
            )
            saved = create(ctx, new).data
        self._first_revision = saved.revision
        for source, artifact_id in zip(sources, saved.artifact_ids, strict=True):
            self._artifact_ids[source.ref] = artifact_id

    def save(self, ctx: Context, entry: _Entry) -> None:
        slug = slugify(self._name)
        if "stale" in entry:
            base_revision = self._first_revision
        else:
            base_revision = ctx.store.locate(slug).read().revision
        request = SaveRequest(
            base_revision=base_revision,
            sections=self._section_edits(entry),
            fields=entry.get("fields", {}),
        )
        try:
            with _sources(entry) as sources:
                save(ctx, slug, request._replace(artifacts=sources))
        except DossierError as error:
            if error.code != "concurrent_edit":  # which is what a stale save is there to cause
                raise

    def _section_edits(self, entry: _Entry) -> list[SectionEdit]:
        edits = []
        for kind in ("append", "replace"):
            for heading, text in entry.get(kind, {}).items():
                cited = citations.bind_refs(text, self._artifact_ids)
                edits.append(SectionEdit(heading=heading, text=cited, replace=kind == "replace"))
        return edits


class _Ask:
    """One sample ask, whose id its later steps need."""

    def __init__(self) -> None:
        self._id = ""

    def add(self, ctx: Context, entry: _Entry) -> None:
        added = asks.add_ask(
            ctx,
            entry["text"],
            giver=entry.get("from", ""),
            taker=entry.get("to", ""),
            topic=entry.get("topic", ""),
            due=entry.get("due", ""),
            raised="unraised" not in entry,
        )
        self._id = added.data.id

    def move(self, ctx: Context, entry: _Entry) -> None:
        asks.set_state(ctx, self._id, entry["state"], promised=entry.get("promised", ""))


def build_demo(home: Path, cache: Path, now: datetime | None = None) -> None:
    present = now or datetime.now(UTC)
    moment = present  # the store's clock reads this, and the loop below moves it
    ctx = open_store(Store(home, lambda: moment, cache), "agent").data
    script = _read_script(ctx.store.today())
    _set_me(ctx, script["me"])
    oldest_first = sorted(_happenings(script), key=lambda happening: -happening.days_ago)
    for position, happening in enumerate(oldest_first):
        moment = present - timedelta(days=happening.days_ago) - _HEAD_START + position * _PAUSE
        actor = happening.entry.get("by", happening.actor)
        happening.play(ctx._replace(actor=actor), happening.entry)
    _add_plan(ctx, script["plan"])
    _add_chain(ctx, script["chain"], workspace=home.with_name("workspace"))
    ctx.store.catalog.close()


def add_sample_team(ctx: Context) -> None:
    """A teammate shares a topic. Their store and the remote lie beside this one. Needs git."""
    entry = _read_script(ctx.store.today())["team"]
    team = entry["name"]
    scratch = ctx.store.home.parent
    url = str(scratch / f"{team}.git")
    subprocess.run(["git", "init", "--bare", "--template=", url], capture_output=True, check=True)

    their_store = Store(scratch / "teammate", ctx.store.now, scratch / "teammate-cache")
    teammate = open_store(their_store, "app").data
    _set_me(teammate, entry["teammate"])
    name = entry["topic"]["name"]
    _Topic(name).create(teammate, entry["topic"])
    _Ask().add(teammate, entry["ask"] | {"topic": slugify(name)})
    connecting.connect(teammate, url, team)
    sharing.share(teammate, slugify(name), team)
    rounds.sync(teammate)
    their_store.catalog.close()

    connecting.connect(ctx, url, team)


def _read_script(today: date) -> _Entry:
    def dated(relative: re.Match[str]) -> str:
        return str(today + timedelta(days=int(relative["days"])))

    text = _RELATIVE_DATE.sub(dated, asset("demo.yaml"))
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    script: _Entry = yaml.load(text, loader)
    return script


def _happenings(script: _Entry) -> Iterator[_Happening]:
    """Those of one day are played in this order."""
    for entry in script["topics"]:
        topic = _Topic(entry["name"])
        yield _Happening(entry, play=topic.create)
        for later in entry.get("later", []):
            yield _Happening(later, play=topic.save)
    for entry in script["people"]:
        yield _Happening(entry, play=_add_person, actor="app")
    for entry in script["asks"]:
        ask = _Ask()
        yield _Happening(entry, play=ask.add, actor="app")
        for later in entry.get("later", []):
            yield _Happening(later, play=ask.move, actor="app")
    for entry in script["notes"]:
        yield _Happening(entry, play=_note, actor="app")
    for entry in script["private_topics"]:
        yield _Happening(entry, play=_make_private, actor="app")
    for entry in script["meetings"]:
        yield _Happening(entry, play=_meet)


def _set_me(ctx: Context, name: str) -> None:
    config.update(ctx.store.config_path, {"me": name})


def _add_person(ctx: Context, entry: _Entry) -> None:
    name = entry["name"]
    aliases = entry.get("aliases", ())
    persons.add_person(ctx, name, aliases=aliases, timezone=entry.get("timezone", ""))
    about = SectionEdit(heading=WORKING_WITH, text=entry["about"])
    persons.edit_page(ctx, name, lambda body: f"{_SAMPLE_MARK}\n\n{sections.apply(body, [about])}")


def _note(ctx: Context, entry: _Entry) -> None:
    capturing.capture(
        ctx,
        entry["text"],
        topic=entry.get("topic", ""),
        person=entry.get("person", ""),
        private="private" in entry,
    )


def _make_private(ctx: Context, entry: _Entry) -> None:
    capturing.set_private(ctx, entry["topic"], private=True)


def _meet(ctx: Context, entry: _Entry) -> None:
    mark_met(ctx, entry["lead"])


@contextmanager
def _sources(entry: _Entry) -> Iterator[list[NewArtifact]]:
    with TemporaryDirectory() as scratch:
        described = entry.get("sources", {})
        yield [_source(name, source, Path(scratch)) for name, source in described.items()]


def _source(name: str, source: _Entry, scratch: Path) -> NewArtifact:
    """With a fixed id, so that the sample looks the same every time."""
    new = NewArtifact(title=source["title"], content=source["text"], content_format="txt")
    if source["origin"].endswith(".pdf"):
        document = scratch / source["origin"]
        document.write_bytes(demo_pdf.one_page(source["text"].splitlines()))
        new = file_artifact(document, source["title"])
    return new._replace(
        type=source["type"],
        provenance={"origin": source["origin"]},
        ref=name,
        id=derived_id("art", name),
    )


def _add_plan(ctx: Context, entry: _Entry) -> None:
    started = planning.init(ctx, ref=entry["topic"]).data
    for name in ("FEATURE.md", "STATE.md"):
        files.write(started.path / name, entry[name])


def _add_chain(ctx: Context, entry: _Entry, workspace: Path) -> None:
    """Its run is left waiting at the review of its findings."""
    topic = entry["topic"]
    chain = chain_editing.new(
        ctx,
        topic,
        name="page",
        template="portfolio",
        goal=entry["goal"],
        workspace=str(workspace),
        facts=[entry["fact"]],
    ).data
    add_tone = Operation(
        op="add_context", node="design", title="Tone", values={"text": entry["context"]}
    )
    chain_editing.edit(ctx, topic, chain.name, [add_tone])
    run_id = chain_running.start(ctx, topic).data.run_id
    chain_running.submit(ctx, topic, run_id, name="investigate", text=entry["findings"])
