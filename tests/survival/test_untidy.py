"""Saves, settlements and topic merges of untidy Markdown, mixed at random."""

import random

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, merging
from tests.conftest import LONG
from tests.support import body_of, create, save, state
from tests.untidy import SECTIONS, Writer, statements


class Story:
    """Writes at random, and keeps track of the statements written and those removed on purpose."""

    def __init__(self, ctx, seed):
        self.ctx = ctx
        self.rng = random.Random(seed)
        self.writer = Writer(self.rng)
        body = self.writer.body()
        self.versions = [(create(ctx, body=body).revision, body)]
        self.written = statements(body)
        self.removed = set()

    def earlier(self):
        return self.rng.choice(self.versions[-4:])

    def propose(self, revision, **request):
        fields = self.rng.choice([{}, {"next_action": self.writer.word()}])
        try:
            save(self.ctx, base=revision, fields=fields, **request)
        except DossierError as error:
            assert error.code == "concurrent_edit", error.message

    def edit_section(self):
        revision, base = self.earlier()
        name = self.rng.choice(SECTIONS)
        text = self.writer.content() + self.rng.choice(["", "", f"\n\n{self.writer.cut_off()}"])
        replace = self.rng.random() < 0.4
        new = statements(f"## {name}\n{text}")
        if replace:
            self.removed |= {path for path in statements(base) if path[0] == name} - new
        self.written |= new
        self.propose(revision, sections=[SectionEdit(name, text, replace)])

    def save_body(self):
        revision, base = self.earlier()
        body = self.writer.changed(base)
        self.removed |= statements(base) - statements(body)
        self.written |= statements(body)
        self.propose(revision, body=body)

    def settle(self):
        open_conflicts = state(self.ctx).conflicts
        if not open_conflicts:
            return
        conflict = open_conflicts[0]
        keep = self.rng.choice(["current", "proposed", "both"])
        for dispute in conflicts.show_conflict(self.ctx, "pricing", conflict).data.disputes:
            self.removed |= self.given_up(dispute, keep)
        conflicts.resolve(self.ctx, "pricing", conflict, conflicts.Resolution(keep))

    def given_up(self, dispute, keep):
        losing_text = {"current": dispute.proposed, "proposed": dispute.current, "both": ""}[keep]
        words = {path[-1] for path in statements(losing_text)}
        section = dispute.title.split(" › ")[0]
        return {path for path in self.written if path[0] == section and path[-1] in words}

    def merge_topic(self):
        body = self.writer.body()
        self.written |= statements(body)
        source = create(self.ctx, self.writer.word(), body)
        merging.merge(self.ctx, source.slug, "pricing", "both")

    def step(self):
        actions = [self.edit_section, self.save_body, self.settle, self.merge_topic]
        [action] = self.rng.choices(actions, weights=[5, 4, 3, 1])
        action()
        self.versions.append((state(self.ctx).revision, body_of(self.ctx)))

    def waiting(self):
        """The statements that open conflicts propose."""
        proposed = set()
        for conflict in state(self.ctx).conflicts:
            detail = conflicts.show_conflict(self.ctx, "pricing", conflict).data
            proposed |= statements(detail.proposed_body or "")
        return proposed


@pytest.mark.parametrize("seed", range(400 if LONG else 20))
def test_what_nobody_removed_is_under_its_own_headings_or_in_an_open_conflict(ctx, seed):
    story = Story(ctx, seed)
    for _ in range(20):
        story.step()
        present = statements(body_of(ctx))
        assert story.written - story.removed - present - story.waiting() == set()
        assert present - story.written == set()
