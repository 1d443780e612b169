"""Why a remote could not be synced with, in words for someone who does not know git."""

import re
from typing import Literal

from dossier_core.model.errors import DossierError
from dossier_core.sync import urls

Cause = Literal[
    "offline",
    "login",
    "unknown_host",
    "no_git",
    "old_git",
    "no_repository",
    "refused",
    "too_large",
    "sha256",
    "damaged",
    "interrupted",
    "other",
]

_MESSAGES: dict[Cause, str] = {
    "offline": "{url} cannot be reached. Your changes are kept here, and go when it can.",
    "login": (
        "{url} refused the login, or needs one. Run `dossier sync` in a terminal to sign in."
    ),
    "unknown_host": (
        "The identity of {url} could not be verified. Run `dossier sync` in a terminal, and"
        " check its key or certificate."
    ),
    "no_git": "Sync needs git, which is not installed. Your changes are kept here until it is.",
    "old_git": "Sync needs git 2.29 or later. Your changes are kept here until git is updated.",
    "no_repository": "There is no repository at {url}, or your login may not see it.",
    "refused": "{url} did not accept the changes, which are kept here. Check that you may write.",
    "too_large": "{url} refused the changes for their size. They are kept here.",
    "sha256": "{url} is a SHA-256 repository, which sync cannot use. Create an ordinary one.",
    "damaged": "The working copy of {url} was damaged. The next sync fetches it again.",
    "interrupted": "Sync with {url} was stopped. It goes on next time.",
    "other": "Sync with {url} failed. Your changes are kept here.",
}
_WORTH_QUOTING: tuple[Cause, ...] = ("unknown_host", "refused", "too_large", "other")

# git gives no codes, so its English is all that there is to go by. The first that matches holds.
_SIGNS: tuple[tuple[Cause, str], ...] = (
    ("old_git", r"unknown option .(object-format|no-write-fetch-head)"),
    ("sha256", r"mismatched algorithms|hash algorithm|unsupported object format"),
    ("too_large", r"file size limit|exceeds maximum allowed size|(error:|http) 413"),
    ("unknown_host", r"host key verification failed|ssl certificate|certificate verif"),
    ("refused", r"\[remote rejected\]|permission to \S+ denied|not allowed to push|read.only"),
    (
        "login",
        r"authentication failed|could not read (username|password)|permission denied \("
        r"|unable to get password|error: 40[13]|access denied$|too many authentication",
    ),
    (
        "no_repository",
        r"repository.* not found|does not appear to be a git repository|not exported"
        r"|could not be found|error: 404|is this a git repository",
    ),
    (
        "offline",
        r"could(n't| not) (resolve|connect)|(failed|unable) to (connect|look up)|timed out"
        r"|connection (refused|reset|closed)|is unreachable|no route to host|empty reply"
        r"|early eof|unexpected disconnect|hung up unexpectedly|error: 50[234]",
    ),
)
_REASON = re.compile(r"^(?:fatal|error|remote): +(?!.*\d+%|Enumerating|Total)(\S.*)", re.MULTILINE)
_LONGEST_QUOTE = 200


class SyncFailure(DossierError):
    def __init__(self, cause: Cause, url: str, *, said: str = "") -> None:
        message = _MESSAGES[cause].format(url=urls.shown(url))
        if said and cause in _WORTH_QUOTING:
            message += f" git said: {_reason(urls.scrubbed(said, url))}"
        super().__init__("io_error", message, details={"cause": cause})
        self.cause: Cause = cause


def cause_of(said: str) -> Cause:
    """What git's complaint comes to."""
    for cause, sign in _SIGNS:
        if re.search(sign, said, re.IGNORECASE | re.MULTILINE):
            return cause
    return "other"


def _reason(said: str) -> str:
    lines = said.replace("\r", "\n").strip()
    reasons = _REASON.findall(lines) or lines.splitlines() or [""]
    printable = "".join(filter(str.isprintable, reasons[0]))
    return printable.strip()[:_LONGEST_QUOTE]
