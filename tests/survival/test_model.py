"""Any sequence of writes, against a model: a next action and a few sections of lines."""

import copy
import itertools
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from dossier_core.model import sections
from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, history, merging
from dossier_core.service.board import board
from tests.conftest import LONG
from tests.support import append, conflict_from, create, opened, save, state

HEADINGS = ("Decisions", "Findings", "Next Steps")
headings = st.sampled_from(HEADINGS)
picks = st.integers(0, 30)


def render(model):
    text = "# Pricing\n"
    for heading in HEADINGS:
        text += f"\n## {heading}\n"
        text += "".join(f"- {line}\n" for line in model[heading])
    return text


class Store(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = TemporaryDirectory()
        self.ctx = opened(Path(self.scratch.name))
        self.fresh = (f"line {n}" for n in itertools.count())
        self.model = {heading: [next(self.fresh)] for heading in HEADINGS} | {"next_action": ""}
        self.versions = []  # each revision, with the model as it was then
        self.open = {}  # by conflict: the key, its proposed value and the value that this replaced
        create(self.ctx, body=render(self.model))

    def teardown(self):
        self.ctx.store.catalog.close()
        self.scratch.cleanup()

    def earlier(self, pick):
        return self.versions[-1 - pick % len(self.versions)]

    def propose(self, key, value, revision, base, **request):
        if self.model[key] == base[key]:
            save(self.ctx, base=revision, **request)
            self.model[key] = value
        else:
            conflict = conflict_from(self.ctx, base=revision, **request)
            self.open[conflict] = (key, value, base[key])

    @rule(heading=headings, pick=picks, whole=st.booleans())
    def rewrite(self, heading, pick, whole):
        revision, base = self.earlier(pick)
        lines = [next(self.fresh)]
        if whole:
            self.propose(heading, lines, revision, base, body=render(base | {heading: lines}))
        else:
            edit = SectionEdit(heading, f"- {lines[0]}", replace=True)
            self.propose(heading, lines, revision, base, sections=[edit])

    @rule(pick=picks)
    def set_field(self, pick):
        value = next(self.fresh)
        revision, base = self.earlier(pick)
        self.propose("next_action", value, revision, base, fields={"next_action": value})

    @rule(heading=headings)
    def add(self, heading):
        line = next(self.fresh)
        append(self.ctx, f"- {line}", heading)
        self.model[heading] = [*self.model[heading], line]

    @rule(heading=headings, windows=st.booleans())
    def hand_edit(self, heading, windows):
        file = state(self.ctx).path / "dossier.md"
        line = next(self.fresh)
        text = file.read_text().replace(f"## {heading}\n", f"## {heading}\n- {line}\n")
        file.write_text(text, newline="\r\n" if windows else "\n")
        self.model[heading] = [line, *self.model[heading]]

    @rule(pick=picks)
    def restore(self, pick):
        kept = self.ctx.store.locate("pricing").revisions()
        candidates = [(revision, model) for revision, model in self.versions if revision in kept]
        revision, model = candidates[pick % len(candidates)]
        history.restore(self.ctx, "pricing", revision)
        self.model = copy.deepcopy(model)

    @rule(heading=headings)
    def merge(self, heading):
        line = next(self.fresh)
        shared = self.model[heading][0]
        source = create(self.ctx, line, f"# Other\n\n## {heading}\n- {shared}\n- {line}\n")
        merging.merge(self.ctx, source.slug, "pricing")
        self.model[heading] = [*self.model[heading], line]

    @precondition(lambda self: self.open)
    @rule(keep=st.sampled_from(["discard", "proposed", "both"]))
    def resolve(self, keep):
        conflict = next(iter(self.open))
        key, value, based_on = self.open.pop(conflict)
        conflicts.resolve(self.ctx, "pricing", conflict, conflicts.Resolution(keep))
        if keep == "discard":
            return
        after, was = self.actual()[key], self.model[key]
        if key != "next_action":
            assert value[0] in after and set(after) <= {*was, *value}
        elif keep == "proposed" or was == based_on:
            # A restore can take back the change that it clashed with.
            assert after == value
        else:
            assert value in after and was in after
        self.model[key] = after

    def actual(self):
        found = state(self.ctx)
        lines = {heading: sections.items(found.distilled_state, heading) for heading in HEADINGS}
        return lines | {"next_action": found.frontmatter.next_action}

    @invariant()
    def agrees(self):
        found = state(self.ctx)
        assert self.actual() == self.model
        assert set(found.conflicts) == set(self.open)
        listed = [row.revision for row in board(self.ctx).rows if row.slug == "pricing"]
        assert listed == [found.revision]
        self.versions.append((found.revision, copy.deepcopy(self.model)))


TestStore = Store.TestCase
TestStore.settings = settings(max_examples=400 if LONG else 20, stateful_step_count=25)
