"""The entries of a run's log, and each as a line for a person."""

from collections.abc import Iterable
from typing import Any

# As it is stored. The key "event" holds its kind, on which the other keys depend.
Event = dict[str, Any]


def reviews_among(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event["event"] == "review"]


def describe(event: Event) -> str:
    node = event.get("node", "")
    match event["event"]:
        case "output":
            output = event.get("output", {})
            outcome = output.get("verdict") or ", ".join(output.get("files", ())) or "done"
            return f"{node}: {outcome}"
        case "sent_back":
            issues = "; ".join(event["output"]["issues"])
            return f"{node}: sent back, as no approved fact supports {issues}"
        case "review":
            return f"{node}: {event['decision']} {event['note']}".strip()
        case "materializing":
            replaced = ", ".join(event["replaced"])
            if replaced:
                return f"{node}: archived the old {replaced}"
            return f"{node}: checked the workspace"
        case "materialized":
            written = ", ".join(event["files"])
            return f"{node}: wrote {written}"
        case "failed" | "interrupted":
            return f"{node}: {event['reason']}"
        case "cost":
            return f"{node}: cost ${event['usd']:.4f}"
    return str(event["event"])
