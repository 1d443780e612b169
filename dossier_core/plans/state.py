"""STATE.md: reading the plan in it, and finishing a step while leaving every other byte alone."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from dossier_core.model import sections
from dossier_core.model.text import name_key, one_line
from dossier_core.plans import notes

Outcome = Literal["not initialized", "valid", "complete", "invalid"]
_CURRENT = "current step"
_PLAN = "execution plan"
_RISKS = "risks"
_EVIDENCE = "evidence"
_SECTIONS = (_CURRENT, _PLAN, _RISKS, _EVIDENCE)
_LINE_END = re.compile(r"\r\n|\r|\n")
_ROW_WITH_END = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STEP = re.compile(r"(?P<indent>\s*)(?:[-*+]|\d+[.)])\s*\[(?P<mark>[^\[\]]{0,12})\](?P<title>.*)")
_OPEN_MARKER = re.compile(r"\[\s*[> ]\s*\]|\[\s+\]")
_MARKS = {"": "todo", ">": "current", "x": "done"}
_PHASE = re.compile(r"(phase|stage|step|part|milestone)\b", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class Step(NamedTuple):
    line: int  # from 1
    title: str
    state: str  # todo, current, done, or unknown
    depth: int = 0
    phase: str = ""  # in a spec-kit task list


class Evidence(NamedTuple):
    files: Sequence[str] = ()
    commands: Sequence[str] = ()
    result: str = ""


class Plan(NamedTuple):
    outcome: Outcome
    steps: Sequence[Step] = ()
    risks: Sequence[str] = ()
    errors: Sequence[str] = ()
    without_evidence: Sequence[str] = ()

    @property
    def done(self) -> int:
        return sum(step.state == "done" for step in self.steps)

    @property
    def current(self) -> Step | None:
        return next((step for step in self.steps if step.state == "current"), None)


class _Heading(NamedTuple):
    line: int  # from 0
    level: int
    key: str
    names_phase: bool  # as "Phase 2" does, which goes on with the section above it


def rows_of(text: str) -> list[str]:
    """The lines as they are read: without their ends, and with comments blanked."""
    unified = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
    if "-->" in unified:
        unified = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), unified)
    return unified.removesuffix("\n").split("\n")


def _headings(rows: Sequence[str]) -> list[_Heading]:
    """In a plan, dashes under a line are a rule between its parts and do not make it a heading."""
    return [
        _Heading(
            line=heading.line,
            level=heading.level,
            key=sections.heading_key(heading.title.strip("*_")),
            names_phase=bool(_PHASE.match(heading.title)),
        )
        for heading in sections.headings(rows)
        if rows[heading.line].lstrip().startswith("#")
    ]


def _openers(headings: Sequence[_Heading]) -> set[_Heading]:
    """The headings that open a known section: those of its name at the highest level in use."""
    found: set[_Heading] = set()
    for key in _SECTIONS:
        named = [heading for heading in headings if heading.key == key]
        highest = min((heading.level for heading in named), default=0)
        found.update(heading for heading in named if heading.level == highest)
    return found


def _spans(rows: Sequence[str]) -> dict[str, list[range]]:
    """The lines of each known section, which may be in the file more than once."""
    headings = _headings(rows)
    openers = _openers(headings)
    spans: dict[str, list[range]] = {key: [] for key in _SECTIONS}
    for position, heading in enumerate(headings):
        if heading not in openers:
            continue
        end = len(rows)
        for later in headings[position + 1 :]:
            if later in openers or (later.level <= heading.level and not later.names_phase):
                end = later.line
                break
        spans[heading.key].append(range(heading.line + 1, end))
    return spans


def _text_in(rows: Sequence[str], spans: Sequence[range]) -> str:
    return "\n".join(rows[index] for index in chain.from_iterable(spans))


@lru_cache(maxsize=64)
def parse(text: str) -> Plan:
    rows = rows_of(text)
    spans = _spans(rows)
    content = {key: _text_in(rows, spans[key]) for key in _SECTIONS}
    steps, errors = _read_steps(rows, spans[_PLAN])
    is_planned = bool(steps) and not _is_scaffold(content)
    if errors or is_planned:
        errors += _current_step_errors(steps)
    return Plan(
        outcome=_outcome(steps, errors, is_planned=is_planned),
        steps=steps,
        risks=[one_line(sections.unbulleted(risk)) for risk in sections.entries(content[_RISKS])],
        errors=errors,
        without_evidence=_without_evidence(steps, content[_EVIDENCE]),
    )


def _read_steps(rows: Sequence[str], spans: Sequence[range]) -> tuple[list[Step], list[str]]:
    """The steps, and an error for each whose marker is not known."""
    found = bullets(rows, sorted(set(chain.from_iterable(spans))))
    unknown = [step for step in found if step.state == "unknown"]
    if not unknown:
        return found, []
    within_notes = notes.within_notes(rows)
    remarks = [step for step in unknown if within_notes[step.line - 1]]
    errors = [
        f"line {step.line}: [{_mark_in(rows[step.line - 1])}] is not a marker; use [ ], [>] or [x]"
        for step in unknown
        if step not in remarks
    ]
    return [step for step in found if step not in remarks], errors


def _mark_in(row: str) -> str:
    return row[row.index("[") + 1 : row.index("]")]


def bullets(rows: Sequence[str], indexes: Iterable[int]) -> list[Step]:
    """Those of the lines that are list items which open with a marker, known or not."""
    is_code = sections.fenced(rows)
    steps = []
    for index in indexes:
        found = _STEP.match(rows[index])
        if not found or is_code[index]:
            continue
        state = _state_marked_by(found["mark"])
        is_link = found["title"].startswith(("(", "[", ":"))
        if state == "unknown" and is_link:
            continue
        depth = len(found["indent"].expandtabs(4))
        steps.append(Step(line=index + 1, title=found["title"].strip(), state=state, depth=depth))
    return steps


def _state_marked_by(mark: str) -> str:
    if not mark:
        return "unknown"  # an open step has a space between its brackets
    return _MARKS.get(mark.strip().lower(), "unknown")


def _is_scaffold(content: Mapping[str, str]) -> bool:
    """The `handoff` tool too takes the scaffold's own words to mean that planning is unfinished."""
    if "not yet generated" in content[_PLAN].lower():
        return True
    return name_key(content[_CURRENT]) == "not started"


def _current_step_errors(steps: Sequence[Step]) -> list[str]:
    current = [step for step in steps if step.state == "current"]
    todo = [step for step in steps if step.state == "todo"]
    if len(current) > 1:
        lines = ", ".join(str(step.line) for step in current)
        return [f"lines {lines}: more than one step is marked [>]; keep one"]
    if todo and not current:
        return [f"line {todo[0].line}: work remains but no step is marked [>]; mark this one"]
    return []


def _outcome(steps: Sequence[Step], errors: Sequence[str], *, is_planned: bool) -> Outcome:
    if errors:
        return "invalid"
    if not is_planned:
        return "not initialized"
    if any(step.state == "current" for step in steps):
        return "valid"
    return "complete"


def _without_evidence(steps: Sequence[Step], evidence: str) -> list[str]:
    """The titles of the finished steps that the evidence names neither by title nor by number."""
    evidence_words = _words(evidence)
    titles = []
    for number, step in enumerate(steps, start=1):
        if step.state != "done":
            continue
        names = (step.title, f"step {number}")
        if not any(_words(name) in evidence_words for name in names):
            titles.append(step.title)
    return titles


def _words(text: str) -> str:
    """With a space on each side, so that only whole words are found in another such text."""
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return f" {words} "


def finish_step(text: str, evidence: Evidence) -> str:
    """Tick the current step of a valid plan, mark the next one, and add the evidence."""
    plan = parse(text)
    current = plan.current
    assert current
    stored_rows = _ROW_WITH_END.findall(text)
    _set_marker(stored_rows, current, "[x]")
    todo = [step for step in plan.steps if step.state == "todo"]
    below = [step for step in todo if step.line > current.line]
    candidates = below or todo
    if candidates:
        _set_marker(stored_rows, candidates[0], "[>]")
    details = _evidence_details(evidence)
    if details:
        _add_evidence(stored_rows, text, entry=[f"- Step: {current.title}", *details])
    return "".join(stored_rows)


def with_marker(text: str, step: Step, marker: str) -> str:
    stored_rows = _ROW_WITH_END.findall(text)
    _set_marker(stored_rows, step, marker)
    return "".join(stored_rows)


def _set_marker(stored_rows: list[str], step: Step, marker: str) -> None:
    index = step.line - 1
    stored_rows[index] = _OPEN_MARKER.sub(marker, stored_rows[index], count=1)


def _evidence_details(evidence: Evidence) -> list[str]:
    given = {
        "Files": ", ".join(evidence.files),
        "Commands": "; ".join(evidence.commands),
        "Result": evidence.result,
    }
    details = []
    for name, value in given.items():
        if value.strip():
            # An opened comment would hide the rest of the file.
            harmless = one_line(value).replace("<!--", "<! --")
            details.append(f"  - {name}: {harmless}")
    return details


def _add_evidence(stored_rows: list[str], text: str, entry: list[str]) -> None:
    """After the last line of the Evidence section, which is added if there is none."""
    spans = _spans(rows_of(text))[_EVIDENCE]
    if spans:
        section = spans[-1]
        with_heading = range(section.start - 1, section.stop)
        last = max(index for index in with_heading if stored_rows[index].strip())
    else:
        last = len(stored_rows) - 1
        entry = ["", "# Evidence", *entry]
    newline = _line_end_of(text)
    if not stored_rows[last].endswith(("\r", "\n")):
        stored_rows[last] += newline
    stored_rows.insert(last + 1, "".join(row + newline for row in entry))


def _line_end_of(text: str) -> str:
    first = _LINE_END.search(text)
    return first[0] if first else "\n"
