"""What people do to a store, at random. Each thing written holds a word of its own.

An edit takes a `Turn`, and does nothing if the store offers no occasion for it.
"""

import re
from random import Random

from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, known_people, merging, saving
from dossier_core.service.people import asks
from dossier_core.service.syncing import sharing
from dossier_core.store.archive import NewArtifact
from tests import support

WORD = re.compile(r"w\d+x")
TEAM = "team"
PEOPLE = ("Ada Sample", "Bo Sample")
BODY = """\
# {name}

## Situation
It began with {0}.

## Findings
- Found {1}.
- Found {2}.

## Current State
It stands at {3}.
"""


class Turn:
    """One edit's machine, topic, luck and fresh words."""

    def __init__(self, machine, number, seed):
        self.machine = machine
        self.ctx = machine.ctx
        self.random = Random(seed)
        self.words = [f"w{number}{place}x" for place in range(4)]
        self.word = self.words[0]
        rows = [row for row in self.ctx.store.catalog.snapshot().rows if not row.merged_into]
        self.rows = sorted(rows, key=lambda row: (row.fields.name, row.id))
        self.given_up = None  # where set, the only words that this edit may remove

    def topic(self):
        """Mostly the first, so that edits meet."""
        row = self.random.choice([self.rows[0], self.random.choice(self.rows)])
        return self.ctx.store.folder(row.folder)

    def save(self, folder, **request):
        saved = support.save(self.ctx, folder.slug, folder.read().revision, **request)
        self.machine.last_saved = saved.data


def create(turn):
    name = turn.random.choice(["Pricing", "Roadmap"])
    support.create(turn.ctx, name, BODY.format(*turn.words, name=name))


def set_field(turn):
    choices = [
        {"next_action": f"Do {turn.word}"},
        {"status": turn.random.choice(["active", "waiting", "blocked"])},
        {"lead": turn.random.choice(PEOPLE)},
    ]
    turn.save(turn.topic(), fields=turn.random.choice(choices))


def add_question(turn):
    saving.edit_questions(turn.ctx, turn.topic().slug, "add", [f"Why {turn.word}?"])


def append(turn):
    heading = turn.random.choice(["Findings", "Findings", "Decisions"])
    turn.save(turn.topic(), sections=[SectionEdit(heading, f"- Found {turn.word}.")])


def rewrite_section(turn):
    heading = turn.random.choice(["Situation", "Current State"])
    edit = SectionEdit(heading, f"Now it is {turn.word}.", replace=True)
    turn.save(turn.topic(), sections=[edit])


def _with_an_entry_changed(turn, text):
    entries = re.findall(r"^- Found .*\n", text, re.MULTILINE)
    if not entries:
        return text
    new = turn.random.choice([f"- Found {turn.word}.\n", f"- Found {turn.word}.\n", ""])
    return text.replace(turn.random.choice(entries), new, 1)


def change_entry(turn):
    folder = turn.topic()
    turn.save(folder, body=_with_an_entry_changed(turn, folder.read().body))


def edit_by_hand(turn):
    file = turn.topic().file
    file.write_text(_with_an_entry_changed(turn, file.read_text()))


def add_source(turn):
    source = NewArtifact(title="Call", content=f"They said {turn.words[1]}.", ref="call")
    cited = SectionEdit("Findings", f"- Heard {turn.word}. [src:@call]")
    turn.save(turn.topic(), sections=[cited], artifacts=[source])


def drop_source(turn):
    artifacts = turn.topic().path / "artifacts"
    artifacts.mkdir(exist_ok=True)
    if not (artifacts / "call.txt").exists():
        (artifacts / "call.txt").write_text(f"They said {turn.word}.\n")


def add_ask(turn):
    topic = turn.random.choice(["", turn.topic().slug, turn.topic().slug])
    asks.add_ask(turn.ctx, f"Send {turn.word}", taker=turn.random.choice(PEOPLE), topic=topic)


def tick_ask(turn):
    rows = sorted(asks.list_asks(turn.ctx).data, key=lambda row: row.text)
    if rows:
        asks.set_state(turn.ctx, turn.random.choice(rows).id, "done")


def edit_page(turn):
    def edited(body):
        if turn.random.random() < 0.4:
            return _with_an_entry_changed(turn, body)
        return f"{body.rstrip()}\n- Found {turn.word}.\n"

    known_people.edit_page(turn.ctx, turn.random.choice(PEOPLE), edited)


def undo(turn):
    saved = turn.machine.last_saved
    if saved:
        turn.machine.last_saved = None
        saving.undo(turn.ctx, saved._replace(slug=turn.machine.folders()[saved.id]))


def settle_conflict(turn):
    turn.given_up = set()
    found = conflicts.list_conflicts(turn.ctx).data
    if not found:
        return
    conflict = turn.random.choice(found)
    keep = turn.random.choice(["current", "proposed", "both"])
    for dispute in conflicts.compare(turn.ctx, conflict.slug, conflict.id).data.detail.disputes:
        if keep == "proposed":
            turn.given_up.update(WORD.findall(dispute.current))
        elif keep == "current" or dispute.both is None:
            turn.given_up.update(WORD.findall(dispute.proposed))
    conflicts.resolve(turn.ctx, conflict.slug, conflict.id, conflicts.Resolution(keep))


def merge_topics(turn):
    if len(turn.rows) > 1:
        source, target = turn.random.sample(turn.rows, 2)
        merging.merge(turn.ctx, source.slug, target.slug, "both")


def share(turn):
    if TEAM in sharing.team_names(turn.ctx):
        sharing.share(turn.ctx, turn.topic().slug, TEAM)


COLLIDING = (set_field, append, rewrite_section, change_entry, edit_by_hand, edit_page, drop_source)
WEIGHTS = {
    create: 2,
    set_field: 5,
    add_question: 2,
    append: 4,
    rewrite_section: 5,
    change_entry: 4,
    edit_by_hand: 3,
    add_source: 2,
    drop_source: 1,
    add_ask: 3,
    tick_ask: 2,
    edit_page: 3,
    undo: 3,
    settle_conflict: 8,
    merge_topics: 1,
    share: 2,
}
