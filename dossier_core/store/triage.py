"""Whether anyone has chosen a topic's priority."""

import re
from typing import TYPE_CHECKING

from dossier_core.model.fields import DEFAULT_PRIORITY

if TYPE_CHECKING:
    from dossier_core.store.audit import AuditLog
    from dossier_core.store.document import Document

UNDO = "undo"  # how the audit log's message for one begins
_LEVEL_CHANGE = re.compile(r'(?:^|; )(?:importance|urgency) "\w+"→"(\w+)"')


def is_untriaged(version: "Document", audit: "AuditLog") -> bool:
    """Whether it is live, and has the default priority only because nobody chose one."""
    fields = version.fields
    if not fields.live or fields.priority != DEFAULT_PRIORITY or version.marks_priority_chosen:
        return False
    return not _was_lowered(audit)


def _was_lowered(audit: "AuditLog") -> bool:
    """Earlier releases, merges and settled conflicts leave no mark, but the log has the change."""
    # Most logs have no such change, and looking is far quicker than parsing.
    contents = (path.read_bytes() for path in audit.paths() if path.is_file())
    if not any(b"importance " in content or b"urgency " in content for content in contents):
        return False
    for entry in reversed(audit.entries()):
        levels = _LEVEL_CHANGE.findall(entry.message)
        if levels:
            return "high" not in levels and not entry.message.startswith(UNDO)
    return False
