"""What part of a site a passage is in, going by its headings and by the names of what holds it."""

import re
from functools import lru_cache

from dossier_core.chains.honesty.passages import Passage, label_of

AWARDS = "awards"
JOBS = "jobs"
CLIENTS = "clients"
PRAISE = "praise"
PROJECTS = "projects"
_OTHER = "other"

_QUALIFIER = r"(?:(?:my|our|selected|some|recent|featured|past|professional|relevant|\d+) )*"
_HEADINGS = {
    _OTHER: r"education|skills|tools(?: i use)?|(?:tech )?stack|technologies|built with",
    AWARDS: r"(?:\w+ (?:and )?)?(?:awards?|honou?rs|recognition|accolades|prizes)(?: \w+){0,2}",
    JOBS: r"(?:work )?experience|(?:work|employment|career) history|employment|career"
    r"|where i (?:ve|have) (?:worked|been)",
    PRAISE: r"(?:\w+ )?(?:testimonials?|endorsements)|(?:(?:client|customer) )?(?:reviews|praise)"
    r"|(?:kind|nice) words|in their (?:own )?words|recommendations|.*my word for it|praise for .*"
    r"|(?:words |notes )?from (?:my |our )?(?:clients|customers|students|colleagues)"
    r"|what .{1,30} (?:say|said|saying)(?: .*)?|(?:client|customer) (?:love|feedback)",
    CLIENTS: r"clients|trusted by.*|(?:.* )?worked (?:with|for)",
    PROJECTS: r"(?:side )?projects|works?|portfolio|case studies"
    r"|(?:things|what) i (?:ve |have )?(?:built|made)",
}
_LABELS = {
    _OTHER: r"education|skills?|tools|social|tags?|stack|tech\w*|dependencies",
    AWARDS: r"awards?(?:card|item)?|honou?rs|accolades|recognition",
    PRAISE: r"testimonial\w*|endorsements?|reviews|praise|recommendations|^feedback$",
    JOBS: r"experiences?(?:card|item)?|jobs?|employment|work history|positions|career",
    CLIENTS: r"clients|employers|companies|trusted by",
    PROJECTS: r"projects?(?:card|item)?|case stud(?:y|ies)",
}


def of(passage: Passage) -> str:
    """The closest label decides, and then the closest heading. Empty where none does."""
    for label in (passage.label, *reversed(passage.within)):
        topic = _of_label(label)
        if topic:
            return topic
    for heading in reversed(passage.headings):
        topic = of_heading(heading)
        if topic:
            return topic
    if any("logos" in label.split() for label in passage.within):
        return CLIENTS
    return ""


@lru_cache(maxsize=256)
def of_heading(heading: str) -> str:
    for topic, pattern in _HEADINGS.items():
        if re.fullmatch(f"{_QUALIFIER}(?:{pattern})", label_of(heading)):
            return topic
    return ""


@lru_cache(maxsize=256)
def _of_label(label: str) -> str:
    for topic, pattern in _LABELS.items():
        if re.search(rf"\b(?:{pattern})\b", label):
            return topic
    return ""
