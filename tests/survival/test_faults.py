import itertools
import os
import random
import shutil
import signal
import time

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, doctor, history, merging
from tests.conftest import LONG
from tests.support import BODY, append, body_of, conflict_from, create, opened, save, state
from tests.survival.faults import BUG, DONE, FAULTS, REFUSED, SURVIVED, with_fault

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def cited_save(ctx, text="- Cited."):
    edits = [SectionEdit("Findings", f"{text} [src:@n#L2]")]
    return save(
        ctx,
        sections=edits,
        fields={"next_action": text},
        artifacts=[NewArtifact("N", "a\nb\n", ref="n")],
    )


def resolve(ctx):
    for conflict in state(ctx).conflicts:
        conflicts.resolve(ctx, "pricing", conflict, conflicts.Resolution("both"))


OPERATIONS = {
    "save": cited_save,
    "resolve": resolve,
    "merge": lambda ctx: merging.merge(ctx, "other", "pricing", "both"),
}


def content(ctx):
    found = state(ctx)
    return found.frontmatter.fields, [
        line.partition("[src:")[0] for line in found.distilled_state.split("\n")
    ]


def assert_sound(ctx):
    assert not [finding for finding in doctor.examine(ctx) if finding.severity == "error"]
    assert history.timeline(ctx, "pricing").data


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_fault_at_every_file_operation_leaves_the_old_or_the_new(
    ctx, home, tmp_path, name, fault
):
    base = create(ctx).revision
    create(
        ctx,
        "Other",
        "## Situation\nOther. [src:@n#L1]\n",
        [NewArtifact("N", "n", ref="n")],
        next_action="Its",
    )
    save(ctx, base=base, body=BODY.replace("One", "Two"), fields={"next_action": "Mine"})
    conflict_from(
        ctx, base=base, body=BODY.replace("One", "Three"), fields={"next_action": "Theirs"}
    )
    operation = OPERATIONS[name]

    def copy(label):
        return opened(shutil.copytree(home, tmp_path / label))

    operation(reference := copy("reference"))
    old, new = content(ctx), content(reference)
    for nth in itertools.count(1):
        trial = copy(str(nth))
        outcome = with_fault(lambda: operation(trial), fault, nth)  # noqa: B023
        assert outcome != BUG and content(trial) in (
            [new] if outcome in (DONE, SURVIVED) else [old, new]
        ), nth
        if name == "save" and outcome == REFUSED:
            assert content(trial) == old and not state(trial).artifacts, nth
        assert_sound(trial)
        if name != "save":
            operation(trial)  # running it again finishes it, and doubles nothing
            assert content(trial) == new, nth
            assert (
                not state(trial).conflicts
                if name == "resolve"
                else state(trial, "other").frontmatter.fields.merged_into
            )
        append(trial, "- The next command works.")
        assert history.timeline(trial, "pricing").data[0].changes == ["edited Findings"]
        trial.store.catalog.close()
        if outcome == DONE:
            break
    assert nth > 20


def test_random_kills_lose_no_acknowledged_write(ctx, home):
    create(ctx)
    rng, acknowledged = random.Random(7), []
    for turn in range(500 if LONG else 25):
        reader, writer = os.pipe()
        if not (pid := os.fork()):
            try:
                for n in itertools.count():
                    cited_save(opened(home), f"- {turn}.{n}.")
                    os.write(writer, f"- {turn}.{n}.\n".encode())
            finally:
                os._exit(1)
        os.close(writer)
        with open(reader) as pipe:
            first = pipe.readline()
            time.sleep(rng.uniform(0, 0.03))
            os.kill(pid, signal.SIGKILL)
            assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL
            acknowledged += (first + pipe.read()).splitlines()
        found = state(ctx)
        lines = [
            line.partition(" [src:")[0]
            for line in found.distilled_state.split("\n")
            if "[src:" in line
        ]
        assert set(acknowledged) <= set(lines) and lines[-1] == found.frontmatter.next_action
    assert_sound(ctx)
    assert len(set(lines)) == len(lines) and body_of(ctx).endswith("Drafted.\n")
