"""The names that chains never write: credentials, and settings from which a tool runs programs."""

import unicodedata
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

_KEYS = """
    .ssh .gnupg *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
    id_rsa* id_dsa* id_ecdsa* id_ed25519*
"""
_CREDENTIALS = """
    .env* .aws .azure .gcloud .kube .docker .oci .netrc _netrc .pgpass .my.cnf .s3cfg .boto
    .git-credentials .htpasswd .vault-token .terraformrc .terraform.d .password-store
    credentials.json .credentials.json
"""
_PACKAGE_MANAGERS = """
    .npmrc .yarnrc* .yarn .pnpmfile.* bunfig.toml .pypirc .pip pip.conf .condarc .cargo .gem
    .bundle .m2 .gradle .nuget nuget.config .composer
"""
_AGENTS_AND_EDITORS = """
    .claude .claude.json .mcp.json .codex .cursor .gemini .windsurf .continue .aider*
    .vscode .idea .zed .devcontainer .devcontainer.json
"""
_GIT_AND_SHELLS = """
    .git .gitconfig .gitmodules .githooks .husky .pre-commit-config.yaml .hg .svn .config .direnv
    .profile .bashrc .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin
"""
_PATTERNS = (
    _KEYS + _CREDENTIALS + _PACKAGE_MANAGERS + _AGENTS_AND_EDITORS + _GIT_AND_SHELLS
).split()


def plain_spelling(name: str) -> str:
    """Equal for names that some disk, or a reader, would take for the same."""
    decomposed = unicodedata.normalize("NFKD", name)
    # Through upper case, so that a dotless i meets the ordinary one.
    folded = unicodedata.normalize("NFKD", decomposed.upper().casefold())
    visible = [letter for letter in folded if unicodedata.category(letter) not in ("Cf", "Mn")]
    return "".join(visible)


def protected_part(path: str) -> str:
    """The first name in a path that is protected. Empty if none is."""
    for part in PurePosixPath(path).parts:
        # Windows' disks ignore a stream's name after a colon, and closing dots and spaces.
        name = plain_spelling(part).partition(":")[0].rstrip(". ")
        if any(fnmatchcase(name, pattern) for pattern in _PATTERNS):
            return part
    return ""
