"""Warnings. Each is its text, with a code for whatever has to tell one kind from another."""

from typing import Literal, Self

NoticeCode = Literal[
    # About a save
    "merged_with_changes",
    "value_kept",  # two values could not both be kept, so the current one stays
    "body_emptied",
    "escaped_line_breaks",
    "dead_citation",
    "over_token_target",
    "hand_edit_kept",
    "not_recorded",  # the write happened, but a check or a log after it did not
    "already_applied",  # the write happened, but its reply was lost
    "already_stored",  # the same file is a source already
    "secret_masked",
    "secret_kept",  # a person's own text looks as if it holds a secret
    # About a topic or the store
    "open_conflict",
    "merged_away",
    "stored_value",  # a stored value was not understood, or is read as another
    "unreadable",
    "duplicate_id",
    "no_store",
    "migration",
    "file_kept",  # a file was left where it is, or set aside, instead of being replaced
    "sync_news",  # from a round in the background
    # About what was asked for
    "more",  # this is a page or a part, and there is more
    "cut",
    "not_found",
    "left_out",  # part of the input was not taken
    "unavailable",  # a program or a server that would do it is not there
    "private_left_out",
    "snoozed",
    "shared",  # a team reads the topic
    "no_longer_shared",
    "held_back",  # a teammate cites a source that they did not share
    "similar_name",  # a new person's name is close to a known one
    "inexact_search",
    "incomplete",  # something that is expected is missing: a term, evidence, a folder
    # About sync
    "not_synced",  # something was left out of a round, and is tried again
    "sync_renamed",
    "sync_restored",  # a folder that was removed by hand is back
    "sync_redacted",
    "sync_rejoined",
    "sync_not_empty",
    # About plans and Claude Code
    "plan",
    "session_doubtful",
    "transcript_gap",
    "setup",
]


class Notice(str):
    __slots__ = ("code",)
    code: NoticeCode

    def __new__(cls, code: NoticeCode, text: str) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice

    def __reduce__(self) -> tuple[type[Self], tuple[NoticeCode, str]]:
        return type(self), (self.code, str(self))

    def about(self, subject: object) -> "Notice":
        """The same warning, beginning with what it is about."""
        return Notice(self.code, f"{subject}: {self}")


def code_of(warning: str) -> str:
    """Empty for plain text, which a `Result` made outside Dossier may hold."""
    if isinstance(warning, Notice):
        return warning.code
    return ""


def prefixed(subject: object, warning: str) -> str:
    """`Notice.about`, for a warning that may be plain text."""
    if isinstance(warning, Notice):
        return warning.about(subject)
    return f"{subject}: {warning}"
