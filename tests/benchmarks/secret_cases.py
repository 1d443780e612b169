"""Model-labelled texts with and without secrets. The secrets are drawn anew on each run."""

import json
import string
import uuid
from base64 import b64encode
from typing import NamedTuple

from tests.made_up_secrets import (
    ALPHANUMERIC,
    github_token,
    hexadecimal,
    jwt,
    key_lines,
    noise,
    password,
    private_key,
)

CAPITALS = string.ascii_uppercase + "234567"


class Case(NamedTuple):
    template: str
    secret: str  # which stands for each § in the template

    @property
    def text(self):
        return self.template.replace("§", self.secret)


def _blocks():
    lines = key_lines()
    block = private_key(lines)
    numbered = "\n".join(f"{n:6}→{line}" for n, line in enumerate(block.split("\n"), start=1))
    texts = [
        block,
        block.replace("\n", "\r\n"),
        json.dumps({"private_key": block}),
        numbered,
        private_key(lines, "OPENSSH PRIVATE KEY"),
        private_key(["Version: 2", "", *lines], "PGP PRIVATE KEY BLOCK"),
        "\n".join(block.split("\n")[:4]) + "\n[cut]",
    ]
    return [Case(text.replace(lines[2], "§"), lines[2]) for text in texts]


def tuning_secrets():
    """The patterns were adjusted until they found these."""
    return [
        Case("use § for the API", "sk-ant-api03-" + noise(93)),
        Case("it is §.", "sk-proj-" + noise(120)),
        Case("git clone https://§@git.test/a/b", github_token()),
        Case('{"output": "done\\n§\\n"}', github_token()),
        Case("鍵は§です", github_token()),
        Case("İİİ password=§", password()),
        Case("(§)", "github_pat_" + noise(82)),
        Case("PRIVATE-TOKEN: §", "glpat-" + noise(20)),
        Case("aws_access_key_id = §", "AKIA" + noise(16, CAPITALS)),
        Case("aws_secret_access_key = §", noise(40, ALPHANUMERIC + "+/")),
        Case("maps?key=§&z=3", "AIza" + noise(35)),
        Case("bot §", f"xoxb-{noise(12, string.digits)}-{noise(24)}"),
        Case("https://hooks.slack.com/services/§", f"T{noise(8)}/B{noise(8)}/{noise(24)}"),
        Case("Stripe('§')", "sk_live_" + noise(24)),
        Case("//registry.test/:_authToken=§", "npm_" + noise(36)),
        Case("login with §", "hf_" + noise(34)),
        Case("cookie: sid=§; Path=/", jwt()),
        Case("postgres://app:§@db:5432/app", "pw"),
        Case("redis://:§@cache:6379", password()),
        Case("amqp://ann@corp.test:§@queue", password()),
        Case("mysql://root:§@db/app", f"{noise(4)}@{noise(4)}#1"),
        Case("curl -s -u ann:§ https://a.test", password()),
        Case('-H "Authorization: Bearer §"', hexadecimal(40)),
        Case("Authorization: Basic §", b64encode(f"ann:{password()}".encode()).decode()),
        Case("Authorization: Token §", hexadecimal(40)),
        Case("DB_PASSWORD=§", password()),
        Case("export DB_PASSWORD='§'", noise(9, string.ascii_lowercase)),
        Case("PGPASSWORD=§ psql", noise(8, string.ascii_lowercase)),
        Case("  POSTGRES_PASSWORD: §\n", noise(8, string.ascii_lowercase)),
        Case("SMTP_PASS=§", password()),
        Case("password: §", password() + "!"),
        Case("**Password:** §", password()),
        Case('{"password": "§"}', password()),
        Case('{\\"client_secret\\": \\"§\\"}', noise(32)),
        Case('os.environ["API_KEY"] = "§"', hexadecimal(32)),
        Case("const apiKey = `§`;", noise(32)),
        Case("X-Api-Key: §", str(uuid.UUID(hexadecimal(32)))),
        Case("SECRET_KEY_BASE=§", hexadecimal(128)),
        Case("Server=db;Uid=sa;Pwd=§;Encrypt=yes", password()),
        Case("AccountName=a;AccountKey=§;EndpointSuffix=a.test", noise(86) + "=="),
        Case("/callback?access_token=§&state=1", noise(40)),
        Case("deploy --password § --force", password()),
        Case("'secret' => '§',", noise(32)),
        Case("the token GITEA_TOKEN=§", hexadecimal(40)),
        *_blocks(),
    ]


def tuning_harmless():
    return [
        f"commit {hexadecimal(40)}",
        f"sha256:{hexadecimal(64)}",
        f"session {uuid.UUID(hexadecimal(32))}",
        f"[src:art_{noise(26).lower()}#L4-L9]",
        f"idempotency_key: {uuid.UUID(hexadecimal(32))}",
        f"cache_key = '{hexadecimal(32)}'",
        f'"next_page_token": "{noise(40)}"',
        f"public_key: {noise(44)}",
        "DB_PASSWORD=$DB_PASSWORD",
        "DB_PASSWORD=${DB_PASSWORD:-}",
        "DB_PASSWORD=$(cat /run/secrets/db)",
        "DB_PASSWORD=<password>",
        "DB_PASSWORD=changeme",
        "DB_PASSWORD=********",
        "DB_PASSWORD=\nDB_HOST=db",
        "DB_PASSWORD_FILE=/run/secrets/db",
        "API_KEY=your-api-key-here",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7" + "EXAMPLE",
        "postgres://user:password@localhost/db",
        "postgres://app:${PASSWORD}@db/app",
        'f"postgres://{user}:{pw}@{host}"',
        "https://a.test:8443/@ann",
        "ssh://git@a.test:22/repo",
        'password = os.environ["DB_PASSWORD"]',
        "password = getpass()",
        "DB_PASSWORD=settings.db_password",
        "connect(user=user, password=password)",
        "def login(password: str, token: Optional[str] = None):",
        "const apiKey = process.env.OPENAI_API_KEY;",
        "token = base64.b64encode(raw)",
        "if password == confirmation:",
        'PASSWORD_FIELD = "password"',
        '"password": "Enter a password"',
        "secret: billing-db-2026-rotation",
        "PWD=/home/ann/project",
        "max_tokens=4096, token_target: 100000",
        "MAX_TOKEN=100000000",
        "Password: required. The secret: nobody reads the manual.",
        "Send a Bearer token in the header, as bearer authentication demands.",
        "Authorization: Bearer $ACCESS_TOKEN",
        "Authorization: Basic credentials",
        'if line == "-----BEGIN ' + 'PRIVATE KEY-----":',
        private_key(kind="CERTIFICATE"),
        "risk-assessment-for-the-quarterly-planning-meeting",
    ]
