"""A spec-kit `tasks.md`, read as a plan. It marks no current step and holds no evidence."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, takewhile

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.text import name_key
from dossier_core.plans import notes, state
from dossier_core.plans.state import Outcome, Plan, Step

_ID = re.compile(r"[*_`\[]*(T-?(?:\d+(?:\.\d+)*[a-z]?|XXX))(?![^\W_])", re.IGNORECASE)
_TAGS = re.compile(r"\S*(?:\s*[*`]*\[[^\[\]]*\][*`]*)*")
_TICK = re.compile(r"\[[xX]\]")


@lru_cache(maxsize=64)
def parse(text: str) -> Plan:
    rows = state.rows_of(text.replace("\N{NO-BREAK SPACE}", " "))
    steps = _tasks_among(_checkboxes(rows), notes.within_notes(rows))
    errors = [
        f"line {step.line}: its marker is not known; use [ ] or [X]"
        for step in steps
        if step.state == "unknown"
    ]
    steps = _with_one_current(steps)
    return Plan(outcome=_outcome(steps, errors), steps=steps, errors=errors)


def _id_of(title: str) -> str:
    found = _ID.match(title)
    if not found:
        return ""
    return found[1].upper()


def _checkboxes(rows: Sequence[str]) -> list[Step]:
    """A step's phase is the `##` heading above it, else the nearest heading of any level."""
    headings = sections.headings(rows)
    steps = []
    for step in state.bullets(rows, range(len(rows))):
        above = [heading for heading in headings if heading.line < step.line]
        phases = [heading for heading in above if heading.level == 2] or above
        if phases:
            step = step._replace(phase=phases[-1].title)
        steps.append(step)
    return steps


def _tasks_among(checkboxes: Sequence[Step], within_notes: Sequence[bool]) -> list[Step]:
    """A checkbox with no id is a task if it stands beside those that have one.

    That leaves out a task's own sub-items, and checklists about the file itself.
    """
    plain = {step for step in checkboxes if step.state != "unknown"}
    plain -= {step for step in checkboxes if within_notes[step.line - 1]}
    if not any(_id_of(step.title) for step in checkboxes):
        return [step for step in checkboxes if step in plain]
    tasks = []
    for _phase, group in groupby(checkboxes, key=lambda step: step.phase):
        in_phase = list(group)
        depths = {step.depth for step in in_phase if _id_of(step.title)}
        for step in in_phase:
            if _id_of(step.title) or (step in plain and step.depth in depths):
                tasks.append(step)
    return tasks


def _with_one_current(steps: Sequence[Step]) -> list[Step]:
    """The first open task, unless somebody has marked one with `[>]`."""
    marked = [step for step in steps if step.state == "current"]
    todo = [step for step in steps if step.state == "todo"]
    current = next(iter(marked + todo), None)
    result = []
    for step in steps:
        if step == current:
            result.append(step._replace(state="current"))
        elif step.state == "current":
            result.append(step._replace(state="todo"))
        else:
            result.append(step)
    return result


def _outcome(steps: Sequence[Step], errors: Sequence[str]) -> Outcome:
    if errors:
        return "invalid"
    if not steps:
        return "not initialized"
    if all(step.state == "done" for step in steps):
        return "complete"
    return "valid"


def _is_parallel(step: Step) -> bool:
    id_and_tags = _TAGS.match(step.title)
    return id_and_tags is not None and "[P]" in id_and_tags[0].upper()


def ready(plan: Plan) -> list[Step]:
    """The current task and, if it is marked `[P]`, the open ones of the `[P]` run that it is in."""
    current = plan.current
    if not current:
        return []
    if not _is_parallel(current):
        return [current]
    later = [step for step in plan.steps if step.line > current.line]
    run = takewhile(lambda step: _is_parallel(step) and step.phase == current.phase, later)
    return [current, *(step for step in run if step.state == "todo")]


def choose(plan: Plan, name: str) -> Step:
    """The ready task with this id or title; given no name, the current one."""
    candidates = ready(plan)
    for step in candidates:
        if not name or name_key(name) in _names_of(step):
            return step
    for step in candidates:
        if _id_of(name) and _id_of(name) == _id_of(step.title):
            return step
    titles = " or ".join(f'"{_id_of(step.title) or step.title}"' for step in candidates)
    message = f'The task that is due is {titles}, not "{name}". Nothing was changed.'
    raise DossierError("concurrent_edit", message)


def _names_of(step: Step) -> tuple[str, str]:
    description = _TAGS.sub("", step.title, count=1)
    return name_key(step.title), name_key(description)


def tick(text: str, step: Step) -> str:
    """In the letter case that the file uses; spec-kit's own is `[X]`."""
    rows = state.rows_of(text)
    done = [task for task in parse(text).steps if task.state == "done"]
    ticks = _TICK.findall("\n".join(rows[task.line - 1] for task in done))
    return state.with_marker(text, step, next(iter(ticks), "[X]"))
