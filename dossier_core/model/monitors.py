"""Active Monitors: places where news of a topic will appear, and when each was last looked at."""

import re
from datetime import date
from typing import NamedTuple

from dossier_core.model.dates import ago, parse_date
from dossier_core.model.errors import DossierError
from dossier_core.model.text import one_line

_LINK = re.compile(r"\[(?P<label>[^\]]{1,200})\](?:\((?P<url>(?:[^()\s]|\([^()\s]*\))*)\))?:?")
_POLLED = re.compile(r"\(?last polled:? *(?P<day>[^)]*)\)?\.?", re.IGNORECASE)


class Monitor(NamedTuple):
    label: str  # such as "SLACK: #name"
    url: str
    why: str
    last_polled: date | None
    age_days: int | None

    def age(self, today: date) -> str:
        if not self.last_polled:
            return "no date of last polling"
        return f"polled {ago(self.last_polled, today)}"

    def is_due(self, after_days: int) -> bool:
        return self.age_days is None or self.age_days >= after_days


def find_all(body: str, today: date) -> list[Monitor]:
    if "monitors" not in body.lower():  # much quicker than finding the section
        return []
    from dossier_core.model import sections

    items = sections.items(body, "Active Monitors")
    links = [_LINK.match(one_line(item)) for item in items]
    return [_monitor(link, today) for link in links if link]


def _monitor(link: re.Match[str], today: date) -> Monitor:
    rest = link.string[link.end() :]
    undated = Monitor(
        label=link["label"],
        url=link["url"] or "",
        why=rest.strip(),
        last_polled=None,
        age_days=None,
    )
    polled = _POLLED.search(rest)
    if not polled:
        return undated
    undated = undated._replace(why=rest[: polled.start()].strip())
    try:
        day = parse_date(polled["day"].rstrip(". "))
    except DossierError:
        return undated
    return undated._replace(last_polled=day, age_days=max(0, (today - day).days))
