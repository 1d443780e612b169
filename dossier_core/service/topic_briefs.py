"""One topic's part of a brief: why to discuss it, and what has changed in it."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from dossier_core.model import brief as rules
from dossier_core.model.artifact import Artifact
from dossier_core.model.brief import TopicBrief
from dossier_core.model.dates import local_day
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.service import planning
from dossier_core.service.chain_reports import waiting_gates
from dossier_core.service.context import Context
from dossier_core.store import go_format
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import History
from dossier_core.store.meetings import Meeting


class Baseline(NamedTuple):
    """What a brief compares the present with."""

    since: datetime
    meeting: Meeting | None  # if it starts from one, which knows each topic's exact version
    scope: Scope

    def covered(self, row: Row) -> bool:
        """Whether the topic was the lead's at that meeting."""
        return self.meeting is not None and row.id in self.meeting.revisions


def topic_brief(ctx: Context, row: Row, baseline: Baseline) -> tuple[TopicBrief, list[str]]:
    """The brief, and the ids of the artifacts that it may cite."""
    folder = ctx.store.folder(row.folder)
    history = History(folder, ctx.store.now())
    current = history.current
    topic = TopicBrief(
        slug=row.slug,
        revision=current.revision,
        fields=current.fields,
        reasons=_reasons_to_discuss(ctx, row, folder, history),
        progress=_plan_progress(row, folder),
    )
    before = _version_at(baseline, row, history)
    if before and not before.fields.live and not current.fields.live:
        return topic, []  # it was finished already

    artifacts, _unreadable = folder.archive.all()
    recent = _entries_after(baseline, row, history)
    topic = topic._replace(new_sources=_new_sources(artifacts, history, recent, baseline.since))
    if before:
        topic = _with_changes(
            topic, before, current, same_lead=_has_same_lead(baseline, row, current)
        )
    elif current.created_at > baseline.since or any(_creates(entry) for entry in recent):
        topic = _as_new(topic, current)
    else:
        topic = topic._replace(moves=["Changed, but no earlier version is on record"])
    if not topic.changed:
        return topic, []
    return topic, [artifact.id for artifact in artifacts]


def _reasons_to_discuss(ctx: Context, row: Row, folder: Folder, history: History) -> list[str]:
    today = ctx.store.today()
    # A hand edit does not move last_touched_at, but it does end a silence.
    hand_edits = [
        entry.ts.timestamp() for entry in history.entries if entry.event == "external_edit"
    ]
    last_active = date.fromtimestamp(max([row.touched, *hand_edits]))
    idle_days = (today - last_active).days
    reasons = rules.reasons_to_discuss(
        history.current.fields, idle_days, len(row.conflicts), today, ctx.store.config.quiet_days
    )
    reasons += [f"chain {run.chain} waits for a review" for run in waiting_gates(folder)]
    return reasons


def _plan_progress(row: Row, folder: Folder) -> str:
    if "plan" not in row.holds:
        return ""
    plan = planning.status_of(folder)
    if not plan:
        return ""
    return plan.summary


def _version_at(baseline: Baseline, row: Row, history: History) -> Document | None:
    if baseline.meeting:
        at_meeting = history.version(baseline.meeting.revisions.get(row.id, ""))
        if at_meeting:
            return at_meeting
    return history.at(baseline.since)


def _entries_after(baseline: Baseline, row: Row, history: History) -> Sequence[Entry]:
    if baseline.meeting:
        position = baseline.meeting.positions.get(row.id)
        if position:
            return history.after(position)
    return history.since(baseline.since)


def _new_sources(
    artifacts: Sequence[Artifact], history: History, recent: Sequence[Entry], since: datetime
) -> list[Artifact]:
    ever_logged = _sources_added(history.entries)
    recently_logged = _sources_added(recent)
    new = []
    for artifact in artifacts:
        dropped_in_by_hand = artifact.id not in ever_logged and artifact.captured_at > since
        if dropped_in_by_hand or artifact.id in recently_logged:
            new.append(artifact)
    return new


def _sources_added(entries: Sequence[Entry]) -> set[str]:
    return {artifact_id for entry in entries for artifact_id in entry.artifacts_added}


def _creates(entry: Entry) -> bool:
    return entry.makes_version and not entry.before_revision and entry.event != go_format.ADOPTED


def _has_same_lead(baseline: Baseline, row: Row, current: Document) -> bool:
    """Whether it was this person's then and is now, whatever they were called then."""
    lead = baseline.scope.lead
    if not lead or not baseline.covered(row):
        return False
    return lead_key(current.fields.lead) == lead_key(lead)


def _with_changes(
    topic: TopicBrief, before: Document, current: Document, *, same_lead: bool
) -> TopicBrief:
    old_fields = before.fields
    if same_lead:  # renaming a lead moves no topic
        old_fields = old_fields._replace(lead=current.fields.lead)
    questions = current.fields.open_questions
    return topic._replace(
        moves=rules.field_moves(old_fields, current.fields),
        statements=rules.new_statements(before.body, current.body),
        new_questions=[text for text in questions if text not in old_fields.open_questions],
    )


def _as_new(topic: TopicBrief, current: Document) -> TopicBrief:
    statements = rules.new_statements("", current.body)
    return topic._replace(
        moves=[f"New topic, opened {local_day(current.created_at):%m/%d}"],
        statements=[statement for statement in statements if statement.label != "Edited"],
    )
