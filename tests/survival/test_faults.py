import itertools
import random
import shutil
import signal
import time
from contextlib import suppress
from functools import partial

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, doctor, history, merging
from tests.conftest import LONG
from tests.support import BODY, append, body_of, conflict_from, create, opened, save, state
from tests.survival.faults import (
    BUG,
    DONE,
    FAULTS,
    PROCESSES,
    REFUSED,
    SURVIVED,
    run_with_fault,
    start_process,
)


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


def merge(ctx):
    merging.merge(ctx, "other", "pricing", "both")


OPERATIONS = {"save": cited_save, "resolve": resolve, "merge": merge}


def open_and_run(operation, home):
    operation(opened(home))


def content(ctx):
    """The fields and the lines, without citations, whose ids differ from one copy to another."""
    found = state(ctx)
    lines = [line.partition("[src:")[0] for line in found.distilled_state.split("\n")]
    return found.frontmatter.fields, lines


def assert_sound(ctx):
    assert not [finding for finding in doctor.examine(ctx) if finding.severity == "error"]
    assert history.timeline(ctx, "pricing").data


def create_two_topics_and_a_conflict(ctx):
    base = create(ctx).revision
    source = NewArtifact("N", "n", ref="n")
    create(ctx, "Other", "## Situation\nOther. [src:@n#L1]\n", [source], next_action="Its")
    save(ctx, base=base, body=BODY.replace("One", "Two"), fields={"next_action": "Mine"})
    clashing = BODY.replace("One", "Three")
    conflict_from(ctx, base=base, body=clashing, fields={"next_action": "Theirs"})


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_fault_at_every_file_operation_leaves_the_old_or_the_new(
    ctx, home, tmp_path, name, fault
):
    create_two_topics_and_a_conflict(ctx)
    operation = OPERATIONS[name]

    def copy(label):
        return opened(shutil.copytree(home, tmp_path / label))

    reference = copy("reference")
    operation(reference)
    old, new = content(ctx), content(reference)
    for nth in itertools.count(1):
        trial = copy(str(nth))
        outcome = run_with_fault(partial(open_and_run, operation, trial.store.home), fault, nth)
        assert outcome != BUG, nth
        if outcome in (DONE, SURVIVED):
            assert content(trial) == new, nth
        else:
            assert content(trial) in (old, new), nth
        if name == "save" and outcome == REFUSED:
            assert content(trial) == old and not state(trial).artifacts, nth
        assert_sound(trial)

        if name != "save":
            operation(trial)  # running it again finishes it, and doubles nothing
            assert content(trial) == new, nth
        if name == "resolve":
            assert not state(trial).conflicts
        if name == "merge":
            assert state(trial, "other").frontmatter.fields.merged_into

        append(trial, "- The next command works.")
        assert history.timeline(trial, "pricing").data[0].changes == ["edited Findings"]
        trial.store.catalog.close()
        if outcome == DONE:
            break
    assert nth > 20


def save_for_ever(home, turn, acknowledgements):
    for number in itertools.count():
        line = f"- {turn}.{number}."
        cited_save(opened(home), line)
        acknowledgements.send(line)


def acknowledged_before_a_kill(home, turn, delay):
    reader, writer = PROCESSES.Pipe(duplex=False)
    saver = start_process(save_for_ever, home, turn, writer)
    writer.close()
    with reader:
        lines = [reader.recv()]
        time.sleep(delay)
        saver.kill()
        saver.join()
        assert saver.exitcode == -signal.SIGKILL
        with suppress(EOFError):
            while True:
                lines.append(reader.recv())
    return lines


def cited_lines(body):
    return [line.partition(" [src:")[0] for line in body.split("\n") if "[src:" in line]


def test_random_kills_lose_no_acknowledged_write(ctx, home):
    create(ctx)
    rng = random.Random(7)
    acknowledged = []
    for turn in range(500 if LONG else 25):
        acknowledged += acknowledged_before_a_kill(home, turn, delay=rng.uniform(0, 0.03))
        found = state(ctx)
        lines = cited_lines(found.distilled_state)
        assert set(acknowledged) <= set(lines)
        assert lines[-1] == found.frontmatter.next_action
    assert_sound(ctx)
    assert len(set(lines)) == len(lines)
    assert body_of(ctx).endswith("Drafted.\n")
