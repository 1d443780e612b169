"""One topic's part of a brief: why to discuss it, and what has changed in it."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from dossier_core.model import brief as rules
from dossier_core.model.artifact import Artifact
from dossier_core.model.asks import asks_in
from dossier_core.model.brief import Statement, TopicBrief
from dossier_core.model.date_format import day_text
from dossier_core.model.dates import local_day
from dossier_core.model.fields import DEFAULT_PRIORITY
from dossier_core.model.leads import Scope, lead_key
from dossier_core.model.listing import Row
from dossier_core.model.text import lines, name_key
from dossier_core.service import planning
from dossier_core.service.chain_reports import waiting_gates
from dossier_core.service.context import Context
from dossier_core.store import go_format
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import History
from dossier_core.store.meetings import Meeting

_EDITED = "Edited"
_CUT_CITATION = re.compile(r" ?\[src:[^\]]*…$")


class Baseline(NamedTuple):
    """What a brief compares the present with."""

    since: datetime
    meeting: Meeting | None  # if it starts from one, which knows each topic's exact version
    scope: Scope
    asks: Collection[str] = ()  # the ids of those that the brief opens with, and does not repeat
    shown: Mapping[str, TopicBrief] = {}  # by slug, as the open brief has them

    def covered(self, row: Row) -> bool:
        """Whether the topic was the lead's at that meeting."""
        return self.meeting is not None and row.id in self.meeting.revisions


def topic_brief(ctx: Context, row: Row, baseline: Baseline) -> tuple[TopicBrief, list[str]]:
    """The brief, and the ids of the artifacts that it may cite."""
    folder = ctx.store.folder(row.folder)
    if _stands_as_it_did(ctx, row, baseline):
        return _as_listed(ctx, row, folder, last_active=row.touched), []
    history = History(folder, ctx.store.now())
    current = history.current
    row = row._replace(revision=current.revision, fields=current.fields, private=current.private)
    topic = _as_listed(ctx, row, folder, last_active=_last_active(row, history))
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
        topic = topic._replace(statements=_news_in(before.body, current, baseline))
    elif current.created_at > baseline.since or any(_creates(entry) for entry in recent):
        topic = _as_new(topic, history, baseline)
    else:
        topic = topic._replace(moves=["Changed, but no earlier version is on record"])
    if not topic.changed:
        return topic, []
    topic = topic._replace(changed_by=_changed_by(recent, me=ctx.author))
    return topic, [artifact.id for artifact in artifacts]


def _changed_by(recent: Sequence[Entry], *, me: str) -> list[str]:
    """The user is named too, since a brief is read by others, but never alone."""
    changes = [entry for entry in recent if entry.makes_version or entry.artifacts_added]
    people = list(dict.fromkeys(entry.author for entry in changes if entry.author))
    if all(name_key(person) == name_key(me) for person in people):
        return []
    return people


def _stands_as_it_did(ctx: Context, row: Row, baseline: Baseline) -> bool:
    """Whether the catalog's row says all that there is to say, so that no history need be read."""
    meeting = baseline.meeting
    if not meeting or meeting.revisions.get(row.id) != row.revision:
        return False
    if meeting.digests.get(row.id) != row.digest:
        return False
    looks_quiet = 0 < ctx.store.config.quiet_days <= _idle_days(ctx, row.touched)
    return not (row.fields.live and looks_quiet)


def _idle_days(ctx: Context, last_active: float) -> int:
    return (ctx.store.today() - date.fromtimestamp(last_active)).days


def _last_active(row: Row, history: History) -> float:
    """A hand edit does not move last_touched_at, but it does end a silence."""
    hand_edits = [
        entry.ts.timestamp() for entry in history.entries if entry.event == "external_edit"
    ]
    return max([row.touched, *hand_edits])


def _as_listed(ctx: Context, row: Row, folder: Folder, *, last_active: float) -> TopicBrief:
    reasons = rules.reasons_to_discuss(
        row.fields,
        idle_days=_idle_days(ctx, last_active),
        conflicts=len(row.conflicts),
        today=ctx.store.today(),
        quiet_days=ctx.store.config.quiet_days,
    )
    reasons += [f"chain {run.chain} waits for a review" for run in waiting_gates(folder)]
    return TopicBrief(
        slug=row.slug,
        revision=row.revision,
        fields=row.fields,
        reasons=reasons,
        progress=_plan_progress(row, folder),
        private=row.private,
    )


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
    was_untriaged = old_fields.priority == DEFAULT_PRIORITY and not before.marks_priority_chosen
    return topic._replace(
        moves=rules.field_moves(old_fields, current.fields, was_untriaged=was_untriaged),
        new_questions=[text for text in questions if text not in old_fields.open_questions],
    )


# An open brief is made anew after each change, and parsing bodies is most of that work.
@lru_cache(maxsize=128)
def statements_between(before: str, after: str) -> tuple[Statement, ...]:
    """Asks count as statements. A long one is clipped, which must not leave half a citation."""
    if before == after:
        return ()
    return tuple(
        statement._replace(text=_CUT_CITATION.sub("…", statement.text))
        for statement in rules.new_statements(before, after, is_reported=lambda _ask: False)
    )


def _news_in(before: str, current: Document, baseline: Baseline) -> list[Statement]:
    """New statements, but for the asks that the brief opens with."""
    if before == current.body:
        return []
    old = _without_asks(before, current.id, baseline)
    new = _without_asks(current.body, current.id, baseline)
    return list(statements_between(old, new))


def _without_asks(body: str, home: str, baseline: Baseline) -> str:
    taken = [ask.line for ask in asks_in(body, home=home) if ask.id in baseline.asks]
    if not taken:
        return body
    return "".join(row for number, row in enumerate(lines(body)) if number not in taken)


def _substantial(statements: Sequence[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.label != _EDITED]


def _as_new(topic: TopicBrief, history: History, baseline: Baseline) -> TopicBrief:
    return topic._replace(
        moves=[f"New topic, opened {day_text(local_day(history.current.created_at))}"],
        statements=_introduction(topic, history, baseline),
        is_new=True,
    )


def _introduction(topic: TopicBrief, history: History, baseline: Baseline) -> list[Statement]:
    """A few lines and, while the brief is open, all that is added to them."""
    shown = baseline.shown.get(topic.slug)
    as_shown = history.version(shown.revision) if shown else None
    if not shown or not as_shown:
        return rules.few_of(_substantial(_news_in("", history.current, baseline)))
    added = _news_in(as_shown.body, history.current, baseline)
    return [*shown.statements, *_substantial(added)]
