"""Topics as MCP resources, which Claude Code offers after `@`."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from mcp import types

from dossier_core.mcp.asking import Answer, Answered, ask, refusal
from dossier_core.model.text import clip, one_line, printable

MOST_LISTED = 500  # a client fetches every page at start-up, so there is only one
_PREFIX = "dossier://"
_MARKDOWN = "text/markdown"
_LABEL_CHARACTERS = 120
_FIELD_LABELS = {
    "status": "Status",
    "lead": "Lead",
    "importance": "Importance",
    "urgency": "Urgency",
    "due_date": "Due",
    "next_action": "Next action",
}


async def list_topics(answer: Answer) -> types.ListResourcesResult:
    """The live topics, the most pressing first."""
    resources: list[types.Resource] = []
    while len(resources) < MOST_LISTED:
        arguments = {"limit": MOST_LISTED - len(resources), "offset": len(resources)}
        listed = await ask(answer, "dossier_list", arguments)
        if not listed.data:
            break
        resources += [_resource(topic) for topic in listed.data]
    return types.ListResourcesResult(resources=resources)


def _resource(topic: Mapping[str, Any]) -> types.Resource:
    facts = [topic["name"], topic["status"], topic["lead"]]
    return types.Resource(
        uri=_PREFIX + quote(topic["slug"], safe=""),
        name=_label(topic["name"]),
        description=_label(" · ".join(fact for fact in facts if fact)),
        mime_type=_MARKDOWN,
    )


def _label(text: str) -> str:
    """Fit for a line of the client's menu."""
    return clip(printable(one_line(text)), _LABEL_CHARACTERS)


async def read_topic(answer: Answer, uri: str) -> types.ReadResourceResult:
    ref = unquote(uri.removeprefix(_PREFIX).removesuffix("/"))
    if not uri.startswith(_PREFIX) or not ref:
        raise refusal(f'"{uri}" is not a topic. Use {_PREFIX} and a slug or id.')
    recalled = await ask(answer, "dossier_recall", {"id": ref})
    text = "\n".join(_lines(recalled))
    contents = types.TextResourceContents(uri=uri, text=text, mime_type=_MARKDOWN)
    return types.ReadResourceResult(contents=[contents])


def _lines(recalled: Answered) -> Iterator[str]:
    """No revision is given: a client may cut the text, and a save must not rest on a part."""
    fields = recalled.data["frontmatter"]
    slug = fields["slug"]
    yield f"Dossier: {fields['name']} ({slug})"
    if fields["private"]:
        yield "Private: keep it out of anything that is meant for other people."
    for key, label in _FIELD_LABELS.items():
        if fields[key]:
            yield f"{label}: {fields[key]}"
    for question in fields["open_questions"]:
        yield f"Open question: {question}"
    yield from recalled.remarks()
    yield f'This is for reference. To work on the topic, call dossier_session with id "{slug}".'
    yield ""
    yield recalled.data["distilled_state"]
