"""Active Monitors: places where news of a topic will appear, and when each was last looked at."""

import re
from datetime import date
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.dates import ago, parse_date
from dossier_core.model.errors import DossierError
from dossier_core.model.text import one_line

_LINK = re.compile(r"\[([^\]]{1,200})\](?:\(((?:[^()\s]|\([^()\s]*\))*)\))?:?")
_POLLED = re.compile(r"\(?last polled:? *([^)]*)\)?\.?", re.IGNORECASE)


class Monitor(NamedTuple):
    label: str  # such as "SLACK: #name"
    url: str
    why: str
    last_polled: date | None
    age_days: int | None

    def age(self, today: date) -> str:
        return (
            f"polled {ago(self.last_polled, today)}"
            if self.last_polled
            else "no date of last polling"
        )

    def is_due(self, after_days: int) -> bool:
        return self.age_days is None or self.age_days >= after_days


def find_all(body: str, today: date) -> list[Monitor]:
    monitors = []
    for item in map(
        one_line, sections.items(body, "Active Monitors") if "monitors" in body.lower() else ()
    ):
        if link := _LINK.match(item):
            polled = _POLLED.search(item, link.end())
            try:
                day = parse_date(polled[1].rstrip(". ")) if polled else None
            except DossierError:
                day = None
            why = item[link.end() : polled.start() if polled else None].strip()
            monitors.append(
                Monitor(
                    link[1], link[2] or "", why, day, max(0, (today - day).days) if day else None
                )
            )
    return monitors
