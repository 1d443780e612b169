"""Sizes past which input is refused."""

from typing import NamedTuple

from dossier_core.model.errors import Code, DossierError


class Limit(NamedTuple):
    subject: str
    size: int
    label: str
    code: Code = "too_large"

    def check(self, size: int) -> None:
        if size > self.size:
            raise DossierError(
                self.code,
                f"{self.subject} is over the limit of {self.label}.",
                details={"limit_bytes": self.size},
            )


ARTIFACT = Limit("The artifact", 1 << 30, "1 GB", "artifact_too_large")
BODY = Limit("The body", 16 << 20, "16 MB")
FRONTMATTER = Limit("The frontmatter", 256 << 10, "256 KB")
REQUEST = Limit("The MCP request", 64 << 20, "64 MB")
