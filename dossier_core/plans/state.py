"""STATE.md: reading the plan in it, and finishing a step while leaving every other byte alone."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from dossier_core.model import sections
from dossier_core.model.text import name_key, one_line

Outcome = Literal["not initialized", "valid", "complete", "invalid"]
_CURRENT, _PLAN, _RISKS, _EVIDENCE = _SECTIONS = (
    "current step",
    "execution plan",
    "risks",
    "evidence",
)
_ROW = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STEP = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s*\[([^\[\]]{0,12})\](.*)")
_MARKS = {"": "todo", ">": "current", "x": "done"}
_PHASE = re.compile(r"(phase|stage|step|part|milestone)\b", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


class Step(NamedTuple):
    line: int  # from 1
    title: str
    state: str  # todo, current, done, or unknown
    depth: int = 0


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


def _rows(text: str) -> list[str]:
    """The lines as they are read: without their ends, and with comments blanked."""
    unified = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    if "-->" in unified:
        unified = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), unified)
    return unified.removesuffix("\n").split("\n")


def _spans(rows: Sequence[str]) -> dict[str, list[range]]:
    """The lines of each known section, at whichever level its heading is highest."""
    # In a plan, dashes under a line are a rule between its parts and do not make it a heading.
    with_hashes = [h for h in sections.headings(rows) if rows[h.line].lstrip().startswith("#")]
    headings = [(h, sections.heading_key(h.title.strip("*_"))) for h in with_hashes]
    levels = {
        key: min(h.level for h, k in headings if k == key)
        for key in _SECTIONS
        if any(k == key for _, k in headings)
    }
    spans: dict[str, list[range]] = {key: [] for key in _SECTIONS}
    for n, (heading, key) in enumerate(headings):
        if levels.get(key) == heading.level:
            later = (
                h
                for h, k in headings[n + 1 :]
                if levels.get(k) == h.level
                or (h.level <= heading.level and not _PHASE.match(h.title))
            )
            spans[key].append(range(heading.line + 1, next((h.line for h in later), len(rows))))
    return spans


@lru_cache(maxsize=64)
def parse(text: str) -> Plan:
    rows = _rows(text)
    spans, code = _spans(rows), sections.fenced(rows)
    content = {
        key: "\n".join(rows[n] for span in found for n in span) for key, found in spans.items()
    }
    steps, errors = [], []
    for n in sorted({n for span in spans[_PLAN] for n in span if not code[n]}):
        if found := _STEP.match(rows[n]):
            state = _MARKS.get(found[2].strip().lower(), "unknown") if found[2] else "unknown"
            if state == "unknown" and found[3].startswith(("(", "[", ":")):
                continue  # a link
            steps.append(Step(n + 1, found[3].strip(), state, len(found[1].expandtabs(4))))
            errors += [f"line {n + 1}: [{found[2]}] is not a marker; use [ ], [>] or [x]"] * (
                state == "unknown"
            )
    current = [str(step.line) for step in steps if step.state == "current"]
    todo = [step for step in steps if step.state == "todo"]
    # The scaffold's own words, which the `handoff` tool also takes to mean that planning has not finished.
    scaffold = (
        "not yet generated" in content[_PLAN].lower()
        or name_key(content[_CURRENT]) == "not started"
    )
    outcome: Outcome = "not initialized"
    if errors or (steps and not scaffold):
        if len(current) > 1:
            errors.append(f"lines {', '.join(current)}: more than one step is marked [>]; keep one")
        elif todo and not current:
            errors.append(
                f"line {todo[0].line}: work remains but no step is marked [>]; mark this one"
            )
        outcome = "invalid" if errors else "valid" if current else "complete"
    risks = [one_line(sections.unbulleted(entry)) for entry in sections.entries(content[_RISKS])]
    evidence = f" {_words(content[_EVIDENCE])} "
    unproven = [
        step.title
        for number, step in enumerate(steps, 1)
        if step.state == "done"
        and f" {_words(step.title)} " not in evidence
        and f" step {number} " not in evidence
    ]
    return Plan(outcome, steps, risks, errors, unproven)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def finish_step(text: str, evidence: Evidence) -> str:
    """Tick the current step of a valid plan, mark the next one, and add the evidence."""
    plan, raw = parse(text), _ROW.findall(text)
    current = plan.current
    assert current
    todo = [step for step in plan.steps if step.state == "todo"]
    following = [step for step in todo if step.line > current.line] or todo
    for step, mark in zip((current, *following), ("[x]", "[>]"), strict=False):
        raw[step.line - 1] = re.sub(r"\[\s*[> ]\s*\]|\[\s+\]", mark, raw[step.line - 1], count=1)
    facts = {
        "Files": ", ".join(evidence.files),
        "Commands": "; ".join(evidence.commands),
        "Result": evidence.result,
    }
    if details := [
        f"  - {name}: {one_line(value).replace('<!--', '<! --')}"
        for name, value in facts.items()
        if value.strip()
    ]:
        rows, newline = _rows(text), found[0] if (found := re.search("\r\n|\r|\n", text)) else "\n"
        spans = _spans(rows)[_EVIDENCE]
        end = (
            max(n + 1 for n in range(spans[-1].start - 1, spans[-1].stop) if raw[n].strip())
            if spans
            else len(raw)
        )
        added = [*([] if spans else ["", "# Evidence"]), f"- Step: {current.title}", *details]
        raw[end - 1] += "" if raw[end - 1].endswith(("\r", "\n")) else newline
        raw.insert(end, "".join(row + newline for row in added))
    return "".join(raw)
