"""Secrets that their own shape gives away: vendors' keys and private key blocks.

Every pattern begins with plain text, which `re` finds many times faster than an alternation, and
every repeat has a bound, so the time is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


# The kind, what a key begins with, and the rest of it.
_SHAPES = (
    ("anthropic-key", "sk-ant-", r"[\w-]{32,300}"),
    ("openai-key", "sk-", r"(?:proj|svcacct|admin)-[\w-]{32,300}"),
    ("api-key", "sk-", r"(?:or-v1-)?[A-Za-z0-9]{32,300}"),
    ("github-token", "gh", r"[pousr]_[A-Za-z0-9]{30,255}"),
    ("github-token", "github_pat_", r"\w{40,255}"),
    ("gitlab-token", "gl", r"(?:pat|rt|dt|ptt)-[\w-]{20,300}(?:\.\w{2}\.\w{9})?"),
    ("aws-key", "AKIA", r"[A-Z0-9]{16}\b"),
    ("aws-key", "ASIA", r"[A-Z0-9]{16}\b"),
    ("google-key", "AIza", r"[\w-]{35}"),
    ("google-key", "GOCSPX-", r"[\w-]{28}"),
    ("google-token", "ya29.", r"[\w.-]{30,2048}(?<!\.)"),
    ("slack-token", "xox", r"[abeprs]-\d[A-Za-z0-9-]{18,250}"),
    ("slack-token", "xapp-", r"\d-[A-Za-z0-9-]{18,250}"),
    ("webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/[\w/]{30,200}"),
    ("webhook", "discord.com/api/webhooks/", r"\d{10,25}/[\w-]{40,100}"),
    ("stripe-key", "sk_", r"(?:live|test)_[A-Za-z0-9]{20,250}"),
    ("stripe-key", "rk_", r"(?:live|test)_[A-Za-z0-9]{20,250}"),
    ("stripe-key", "whsec_", r"[A-Za-z0-9+/=]{24,100}"),
    ("npm-token", "npm_", r"[A-Za-z0-9]{36,100}"),
    ("pypi-token", "pypi-AgE", r"[\w-]{50,2048}"),
    ("huggingface-token", "hf_", r"[A-Za-z0-9]{34,100}"),
    ("sendgrid-key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("digitalocean-token", "dop_v1_", r"[a-f0-9]{64}"),
    ("docker-token", "dckr_pat_", r"[\w-]{27,100}"),
    ("vault-token", "hvs.", r"[\w-]{24,300}"),
    ("shopify-token", "shp", r"(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    ("linear-key", "lin_api_", r"[A-Za-z0-9]{40}"),
    ("atlassian-token", "ATATT3", r"[\w=-]{50,300}"),
    ("private-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    ("jwt", "eyJ", r"[\w-]{10,400}+\.eyJ[\w-]{7,16000}+\.[\w-]{16,2048}"),
)
_MADE_UP = re.compile(r"EXAMPLE|(?i:x{6}|your[_-]|placeholder)|0{12}")
_RANDOM = re.compile(r"[A-Z0-9]")

_BEGIN = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_END = re.compile(r"-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{40,16000}+={0,2}")
_LONGEST_BLOCK = 16_000
_LONGEST_HEADERS = 200  # between the first line of a block and its key
_LONGEST_MARGIN = 24  # between two lines of a key: a break, quotes, a line number


@cache
def _compiled(start: str, rest: str) -> re.Pattern[str]:
    prefix = re.escape(start)
    # At the start of a word, which in JSON may follow an escaped line break.
    begins_word = rf"(?:(?<![A-Za-z0-9]{prefix})|(?<=\\[nrt]{prefix}))"
    return re.compile(f"{prefix}{begins_word}(?P<rest>{rest})")


def known_keys(text: str) -> Iterator[Secret]:
    for kind, start, rest in _SHAPES:
        if start not in text:
            continue  # compiling every pattern would take longer than the rest of a save
        for match in _compiled(start, rest).finditer(text):
            if _RANDOM.search(match["rest"]) and not _MADE_UP.search(match["rest"]):
                yield Secret(kind=kind, start=match.start(), end=match.end())


def private_keys(text: str) -> Iterator[Secret]:
    """A block's first line alone, as code and prose quote it, is not a key."""
    for begin in _BEGIN.finditer(text):
        limit = begin.end() + _LONGEST_BLOCK
        next_block = text.find("-----BEGIN ", begin.end(), limit)
        if next_block >= 0:
            limit = next_block
        first_line = _KEY_LINE.search(text, begin.end(), limit)
        if not first_line or first_line.start() - begin.end() > _LONGEST_HEADERS:
            continue
        end = _end_of_block(text, first_line.end(), limit)
        yield Secret(kind="private-key", start=begin.start(), end=end)


def _end_of_block(text: str, position: int, limit: int) -> int:
    """After its closing line or, if it was cut off, after the last line of the key."""
    for line in _KEY_LINE.finditer(text, position, limit):
        if line.start() - position > _LONGEST_MARGIN:
            break
        position = line.end()
    closing = _END.search(text, position, min(position + _LONGEST_HEADERS, limit))
    if closing:
        return closing.end()
    return position
