"""Sharing a topic with a team, and what a round needs to know of that."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service import teams
from dossier_core.service.commit import observe, record, writing
from dossier_core.service.context import Context
from dossier_core.service.people.privacy import is_agent
from dossier_core.service.syncing import team_sources
from dossier_core.service.syncing.team_asks import name_both_sides
from dossier_core.service.syncing.team_parcel import WasPrivate, last_events, team_parcel
from dossier_core.service.syncing.versions import CURRENT, our_version, their_document
from dossier_core.service.teams import Stopped
from dossier_core.store import files, shares
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.shares import Share
from dossier_core.sync import mirror, remotes
from dossier_core.sync.parcel import Outgoing, Parcel
from dossier_core.sync.remotes import Remote


class Source(NamedTuple):
    id: str
    title: str
    size_bytes: int
    held_because: str = ""
    original_bytes: int = 0  # of the document that goes with it, which may hold more than the text
    original_held_because: str = ""

    @property
    def remark(self) -> str:
        if self.held_because:
            return self.held_because
        size = count(self.size_bytes, "byte")
        if self.original_held_because:
            return f"{size} of text; its original stays with you: {self.original_held_because}"
        if self.original_bytes:
            return f"{size}, with its whole original of {count(self.original_bytes, 'byte')}"
        return size


class Sharing(NamedTuple):
    """What a team gets of a topic."""

    id: str
    slug: Slug
    name: str
    team: str
    revision: str
    state: str  # all of `dossier.md`
    sources: Sequence[Source]
    held_back: Sequence[Source]  # cited, and not going
    transcripts: bool
    stays: Sequence[str]  # in words
    was_shared: bool
    other_teams: Sequence[str] = ()  # that have it too

    def about_other_teams(self) -> list[str]:
        """A sentence, if there are any."""
        if not self.other_teams:
            return []
        others = " and ".join(self.other_teams)
        return [f"It is shared with {others} too, so each team sees the others' changes and names."]


def team_names(ctx: Context) -> list[str]:
    return [remote.name for remote in remotes.all(ctx.store.home) if remote.is_team]


def _team(ctx: Context, name: str) -> Remote:
    """Given no name, the only one."""
    known = team_names(ctx)
    if not name and len(known) == 1:
        name = known[0]
    remote = remotes.named(ctx.store.home, name)
    if remote and remote.is_team:
        return remote
    advice = "Connect one with `dossier sync connect URL --team NAME`."
    if known:
        advice = f"Your teams: {', '.join(known)}."
    if not name:
        raise invalid(f"Say which team. {advice}")
    raise DossierError("not_found", f'There is no team "{name}". {advice}')


def _standing(ctx: Context, team: Remote, topic_id: str) -> Share | None:
    return shares.read(ctx.store.home).get((topic_id, team.id))


def preview(
    ctx: Context, ref: Ref, team: str, *, transcripts: bool | None = False
) -> Result[Sharing]:
    """What `share` would send. With None, `transcripts` is as the topic is shared now."""
    remote = _team(ctx, team)
    folder = ctx.store.locate(ref)
    current = folder.read()
    _require_shareable(ctx, folder, current)
    standing = _standing(ctx, remote, current.id)
    if transcripts is None:
        transcripts = bool(standing and standing.transcripts)
    ids = team_sources.cited_ids([current.content.decode()])
    found = team_sources.cited(folder, ids, transcripts=transcripts)
    cited = [_as_shown(ctx, each) for each in found]
    shared_with = teams.teams_by_topic(ctx).get(current.id, ())
    sharing = Sharing(
        id=current.id,
        slug=folder.slug,
        name=current.fields.name,
        team=remote.name,
        revision=current.revision,
        state=current.content.decode("utf-8-sig"),
        sources=[source for source in cited if not source.held_because],
        held_back=[source for source in cited if source.held_because],
        transcripts=transcripts,
        stays=_what_stays(folder, cited=len(cited)),
        was_shared=bool(standing and standing.is_on),
        other_teams=[name for name in shared_with if name != remote.name],
    )
    return Result(sharing)


def _as_shown(ctx: Context, cited: team_sources.Cited) -> Source:
    artifact = cited.stored.artifact
    source = Source(
        id=artifact.id,
        title=artifact.title,
        size_bytes=artifact.size_bytes,
        held_because=cited.held_because,
    )
    original = cited.stored.original()
    if source.held_because or not original:
        return source
    cause = team_sources.why_original_stays(original, ctx.store.config.secret_patterns)
    if cause:
        return source._replace(original_held_because=cause)
    return source._replace(original_bytes=original.stat().st_size)


def _require_shareable(ctx: Context, folder: Folder, current: Document) -> None:
    if current.private:
        raise invalid(
            f"{folder.slug} is private, so it cannot be shared. "
            f"`dossier private {folder.slug} off` makes it no longer private."
        )
    if current.merged_into:
        raise invalid(f"{folder.slug} was merged into another topic. Share that one.")
    copies = ctx.store.catalog.snapshot().copies
    if current.id in copies and current.stored_slug != folder.slug:
        raise invalid(
            f"{folder.slug} is a copy with another topic's id. Delete its `id:` line first."
        )


def _what_stays(folder: Folder, *, cited: int) -> list[str]:
    stays = ["its history so far"]
    uncited = len(files.names_in(folder.archive.path)) - cited
    if uncited > 0:
        stays.append(count(uncited, "uncited source"))
    conflicts = folder.conflicts.ids()
    if conflicts:
        stays.append(count(len(conflicts), "open conflict"))
    return [*stays, "private notes", "its plan and chains"]


def share(
    ctx: Context, ref: Ref, team: str, *, transcripts: bool = False, shown: str = ""
) -> Result[Sharing]:
    """The topic goes at the next round. `shown` is the revision that the person agreed to."""
    if is_agent(ctx):
        raise invalid(
            "Only you can share a topic, not an agent. Do it in the app, or run `dossier share` "
            "outside Claude Code."
        )
    remote = _team(ctx, team)
    folder = ctx.store.locate(ref)
    with writing(ctx, folder):
        result = preview(ctx, ref, team, transcripts=transcripts)
        if shown not in ("", result.data.revision):
            message = f"{folder.slug} has changed since it was shown. Nothing was shared."
            raise DossierError("concurrent_edit", message)
        standing = _standing(ctx, remote, result.data.id)
        if not standing or not standing.is_on:
            standing = _begin(ctx, folder, remote)
        teams.note(ctx, standing._replace(event=shares.SHARED, transcripts=transcripts))
    return result


def begin_anew(ctx: Context, folder: Folder, team: Remote, *, transcripts: bool) -> None:
    """For a topic whose id has changed since the person shared it."""
    with writing(ctx, folder):
        teams.note(ctx, _begin(ctx, folder, team)._replace(transcripts=transcripts))


def _begin(ctx: Context, folder: Folder, team: Remote) -> Share:
    """Mark the place in the audit log from which on the team hears of the topic."""
    name_both_sides(ctx, folder)
    current = folder.read()
    observe(ctx, folder, current)
    folder.keep(current)
    record(ctx, folder, current, shares.SHARED, f"shared with {team.name}")
    mark = folder.audit.entries()[-1]
    conflicts = {path.stem for path in folder.conflicts.path.rglob("*.md")}
    return Share(
        event=shares.SHARED,
        topic_id=current.id,
        team_id=team.id,
        team=team.name,
        since=(mark.id,),
        earlier_conflicts=tuple(sorted(conflicts)),
    )


def stop(ctx: Context, ref: Ref, team: str = "") -> Result[Stopped]:
    """With one team, or by default with all. Nothing more goes or comes."""
    folder = ctx.store.locate(ref)
    topic_id = folder.read().id
    team_id = ""
    if team:
        team_id = _team(ctx, team).id
    ended = teams.end(ctx, topic_id, team_id)
    if not ended:
        raise invalid(f"{folder.slug} is not shared with {team or 'any team'}.")
    return Result(Stopped(id=topic_id, slug=folder.slug, teams=ended))


def shared_ids(ctx: Context, team: str) -> set[str]:
    team_id = _team(ctx, team).id
    standing = shares.read(ctx.store.home).values()
    return {share.topic_id for share in standing if share.team_id == team_id and share.is_on}


def accepts(ctx: Context, team: str, topic_id: str) -> bool:
    """False once sharing was stopped, and for a topic of the user's that is not shared there."""
    standing = _standing(ctx, _team(ctx, team), topic_id)
    if standing:
        return standing.is_on
    return not ctx.store.catalog.original(topic_id)


def arrived(ctx: Context, team: str, topic_id: str, theirs: Parcel) -> None:
    """A teammate's topic is shared from here too, from how the team has it now."""
    remote = _team(ctx, team)
    if _standing(ctx, remote, topic_id):
        return
    arrival = Share(
        event=shares.ARRIVED,
        topic_id=topic_id,
        team_id=remote.id,
        team=remote.name,
        since=last_events(theirs),
    )
    teams.note(ctx, arrival)


def for_team(ctx: Context, folder: Folder, team: str, theirs: Parcel) -> Outgoing:
    """What the team may have and lacks. A private mark that was made by hand ends the sharing."""
    with folder.lock():
        current = folder.read()
        standing = _standing(ctx, _team(ctx, team), current.id)
        if not standing or not standing.is_on:
            return {}
        if current.private:
            teams.end(ctx, current.id)
            return {}
        name_both_sides(ctx, folder, their_body=_body_of(folder, theirs))
        everything = our_version(ctx, folder, theirs)
        patterns = ctx.store.config.secret_patterns
        try:
            return team_parcel(folder, standing, theirs, everything, secret_patterns=patterns)
        except WasPrivate:
            teams.end(ctx, current.id)
            return {}


def too_large_for_team(folder: Folder) -> list[Notice]:
    """Only of what is cited, since nothing else would have gone."""
    ids = team_sources.cited_ids([folder.read().content.decode()])
    cited = team_sources.cited(folder, ids, transcripts=True)
    paths = [str(each.stored.artifact.path.relative_to(folder.path)) for each in cited]
    return mirror.too_large_among(folder.path, paths)


def _body_of(folder: Folder, theirs: Parcel) -> str:
    if CURRENT not in theirs:
        return ""
    return their_document(folder, theirs).body
