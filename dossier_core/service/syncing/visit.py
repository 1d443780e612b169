"""What the steps of one round with one remote share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.service.context import Context
from dossier_core.sync import admission, paths
from dossier_core.sync.clone import Clone
from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.ledger import Ledger
from dossier_core.sync.parcel import Parcel
from dossier_core.sync.remotes import Remote

_log = logging.getLogger(__name__)


@dataclass
class Visit:
    ctx: Context
    remote: Remote
    clone: Clone
    ledger: Ledger
    tip: str = ""  # empty while the remote is
    notices: list[Notice] = field(default_factory=list)
    troubles: dict[str, str] = field(default_factory=dict)  # by the folder on the remote
    received: set[str] = field(default_factory=set)  # folders on the remote
    sent: set[str] = field(default_factory=set)
    clean_bases: dict[str, str] = field(default_factory=dict)  # each without what was redacted

    def files(self, commit: str, prefix: str) -> Parcel:
        if not commit:
            return {}
        return self.clone.files(commit, prefix)

    def topic_at(self, commit: str, topic_id: str) -> tuple[Parcel, list[Notice]]:
        """What may be taken of it. Empty if the remote lacks it."""
        parcel = self.files(commit, paths.topic(topic_id))
        if not parcel:
            return {}, []
        return admission.admitted_topic(topic_id, parcel, from_team=self.remote.is_team)

    def personal_at(self, commit: str) -> tuple[Parcel, list[Notice]]:
        return admission.admitted_personal(self.files(commit, paths.PERSONAL))

    def base_of(self, prefix: str) -> str:
        """The last commit at which this folder was taken in."""
        return self.ledger.behind.get(prefix, self.ledger.commit)

    def clean_base_of(self, prefix: str) -> str:
        """The same, as later redactions would have left it."""
        base = self.base_of(prefix)
        return self.clean_bases.get(base, base)

    @contextmanager
    def alone(self, prefix: str, subject: str) -> Iterator[None]:
        """A failure in here is this folder's trouble, and the round goes on."""
        try:
            with explained():
                yield
        except SyncFailure:
            raise
        except DossierError as error:
            self.troubles[prefix] = f"{subject} was not synced: {error.message}"
        except Exception:
            _log.exception("Syncing %s failed", prefix)
            self.troubles[prefix] = f"{subject} was not synced: it failed unexpectedly."
