"""What a transcript file says about where its session came from, and how far it has been written.

A transcript can be hundreds of megabytes, so these look at its bytes and parse few records.
"""

import mmap
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from dossier_core.model.text import is_token
from dossier_core.store.files import parse_record

_WRITE_PATIENCE = 2.0  # seconds; the client writes what it has about ten times a second
_POLL_INTERVAL = 0.02
_TAIL_BYTES = 8 << 20


@contextmanager
def _bytes_of(transcript: str) -> Iterator[mmap.mmap | bytes]:
    """Empty for a file that the client has not written yet."""
    content: mmap.mmap | bytes = b""
    with ExitStack() as stack:
        with suppress(OSError, ValueError), open(transcript, "rb") as file:
            mapped = mmap.mmap(file.fileno(), length=0, access=mmap.ACCESS_READ)
            content = stack.enter_context(mapped)
        yield content


def wait_for_tool_use(transcript: str, tool_use_id: str) -> None:
    """Let the file catch up with the conversation, which has reached this tool use."""
    if not transcript or not tool_use_id:
        return
    deadline = time.monotonic() + _WRITE_PATIENCE
    while time.monotonic() < deadline:
        with _bytes_of(transcript) as content:
            if tool_use_id.encode(errors="replace") in content[-_TAIL_BYTES:]:
                return
        time.sleep(_POLL_INTERVAL)


def parent_of(transcript: str, session_id: str) -> str:
    """The session that the last copied record came from. Empty if there is none so far."""
    with _bytes_of(transcript) as content:
        end = len(content)
        while end > 0:
            start = content.rfind(b"\n", 0, end) + 1
            source = _source_of(content[start:end])
            if is_token(source) and source != session_id:
                return source
            end = start - 1
    return ""


def _source_of(line: bytes) -> str:
    """`/branch` marks every record that it copies, and `--fork-session` only the model's."""
    match parse_record(line):
        case {"forkedFrom": {"sessionId": str(source)}} | {"requestSessionId": str(source)}:
            return source
    return ""
