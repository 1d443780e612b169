"""A remote's address: which are accepted, and how one is shown without its password."""

import os
import re

from dossier_core.model.errors import invalid

_SCHEMES = ("https", "http", "ssh", "git", "file", "git+ssh", "ssh+git")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
_HELPER = re.compile(r"[A-Za-z0-9+.-]*::")
_HOST_AND_PATH = re.compile(r"[^/]+:")
_OPTION_AS_HOST = re.compile(r"([^/]*://)?([^/]*@)?-")
# On the web a token often stands in the user's place, so all before the host is hidden.
_WEB_LOGIN = re.compile(r"(?<=://)(?:[^/\s]*|[^/\s:]*:(?!\d+/)\S*)@")
_PASSWORD = re.compile(r"(://[^/:@]*):[^/]*@")


def checked(url: str) -> str:
    """The address to keep for what the person typed: a folder's becomes absolute."""
    url = url.strip()
    if not url:
        raise invalid("Give the address of a git repository, or the path of a bare one.")
    if not url.isprintable() or _OPTION_AS_HOST.match(url) or _HELPER.match(url):
        raise invalid(f"{shown(url)!r} is not the address of a git repository.")
    scheme = _SCHEME.match(url)
    if scheme and scheme[1].lower() not in _SCHEMES:
        raise invalid(f"Sync cannot use {scheme[0]}. Give an https or ssh address, or a folder.")
    if scheme:
        return scheme[0].lower() + url[scheme.end() :]
    if _HOST_AND_PATH.match(url):
        return url
    return os.path.abspath(os.path.expanduser(url))


def shown(url: str) -> str:
    """The address with no password or token in it."""
    if url.lower().startswith("http"):
        return _WEB_LOGIN.sub("", url, count=1)
    return _PASSWORD.sub(r"\1@", url, count=1)


def scrubbed(text: str, url: str) -> str:
    """What git said, with no password or token in it."""
    return _WEB_LOGIN.sub("", text.replace(url, shown(url)))
