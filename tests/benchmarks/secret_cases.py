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
    """The patterns were adjusted to these."""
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
        Case("heroku config:set MAILGUN_API_KEY=§ -a shop", "key-" + hexadecimal(32)),
        Case("docker run -e MYSQL_ROOT_PASSWORD=§ mysql:8", password()),
        Case("mysql -uroot -p§ shop", password()),
        Case("mongodb+srv://svc:§@cluster0.a.test/?w=majority", password()),
        Case("jdbc:postgresql://db/shop?user=app&password=§&ssl=true", password()),
        Case("spring.datasource.password=§", password()),
        Case("<password>§</password>", password()),
        Case("machine a.test login ann password §", password()),
        Case("the wifi password is §, tell nobody", password()),
        Case("CREATE ROLE app LOGIN PASSWORD '§';", password()),
        Case("ENV SENTRY_AUTH_TOKEN=§", "sntrys_" + noise(80)),
        Case('variable "x" {}\nclient_secret = "§"', f"{noise(3)}8Q~{noise(34)}"),
        Case("kubectl create secret generic db --from-literal=password=§", password()),
        Case("data:\n  password: §", b64encode(password().encode()).decode()),
        Case("- name: DB_PASSWORD\n  value: §", password()),
        Case('{"auths": {"r.test": {"auth": "§"}}}', b64encode(noise(20).encode()).decode()),
        Case("TWILIO_AUTH_TOKEN=§", hexadecimal(32)),
        Case("DD-API-KEY: §", hexadecimal(32)),
        Case("https://api.telegram.test/bot§/getMe", f"{noise(10, string.digits)}:AA{noise(33)}"),
        Case("DISCORD_TOKEN=§", f"M{noise(25)}.{noise(6)}.{noise(38)}"),
        Case("https://a.test/blob?sv=2024&sig=§&se=2027", noise(43) + "%3D"),
        Case("Set-Cookie: sessionid=§; HttpOnly", noise(32)),
        Case("headers = {'Authorization': 'Bearer §'}", noise(48)),
        Case("$env:OPENAI_API_KEY = '§'", "sk-" + noise(48)),
        Case('apiKey := "§"', noise(28)),
        Case('private static final String API_SECRET = "§";', noise(40)),
        Case("aws_session_token = §", noise(356, ALPHANUMERIC + "+/")),
        Case("+REFRESH_TOKEN=§", "1//0" + noise(60)),
        Case('passphrase: "§"', " ".join(noise(5, string.ascii_lowercase) for _ in range(4))),
        Case("| admin | §  |", github_token()),
        Case("WARN retrying with x-vault-token=§", "hvs." + noise(90)),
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
        "token = b64encode(login).decode()",
        "def sign(private_key: Ed25519PrivateKey, other_secret: x25519.X25519PrivateKey):",
        'TOKEN = "[a-zA-Z_][a-zA-Z0-9_-]*"',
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
        f'"integrity": "sha512-{noise(86)}=="',
        f"image: shop@sha256:{hexadecimal(64)}",
        f"trace_id={hexadecimal(32)} span_id={hexadecimal(16)}",
        f"ssh-ed25519 AAAAC3{noise(62)} ann@laptop",
        f"STRIPE_PUBLISHABLE_KEY=pk_live_{noise(24)}",
        f"client_id: {uuid.UUID(hexadecimal(32))}",
        f"Key: uploads/2026/{hexadecimal(16)}.png",
        f"kms_key_id = {uuid.UUID(hexadecimal(32))}",
        "secretName: shop-tls",
        "password_hash = bcrypt.hashpw(password, salt)",
        "const token = await getToken(req);",
        "password: z.string().min(8),",
        "self.api_key = api_key or default_api_key",
        '<input type="password" name="password">',
        "password: !vault |",
        "password = var.db_password",
        "Reset password: https://a.test/reset",
        "PASSWORD_MIN_LENGTH=12",
        "ERROR: password authentication failed for user app",
        "Invalid token: signature-verification-failed",
        "docker login --password-stdin < token.txt",
        "Usage: deploy --token TOKEN --password PASSWORD",
        "The key: 2026-12-25T12:00:00Z was the first pass: 3 of 40.",
        "The password expires-in-90 days; the password is case-sensitive.",
        "mysql -uroot -p shop",
    ]


def known_misses():
    """Seen while tuning, and left: nothing tells it from an id."""
    return [Case("here it is: §", noise(40, ALPHANUMERIC + "+/"))]


def known_false_alarms():
    """Seen while tuning, and left: nothing tells it from a password."""
    return ['{"password": "Passwort"}']


def later_secrets():
    """Written once the patterns were fixed. Adjusting a pattern to these would spoil the figure."""
    return [
        Case("REDIS_URL=rediss://default:§@eu1.a.test:6380", noise(32)),
        Case("redis-cli -h cache -a § ping", password()),
        Case("sshpass -p § ssh ann@box", password()),
        Case("export CLOUDFLARE_API_TOKEN=§", noise(40)),
        Case("JWT_SECRET=§ npm start", hexadecimal(64)),
        Case('  "refresh_token": "§",', noise(64)),
        Case("[client]\nuser = ann\npassword = §\n", password()),
        Case("    client-key-data: §", noise(400)),
        Case("    token: §", jwt()),
        Case('psycopg.connect("host=db user=app password=§")', password()),
        Case('requests.get(url, auth=("ann", "§"))', password()),
        Case("define('DB_PASSWORD', '§');", password()),
        Case('<add key="ApiKey" value="§" />', hexadecimal(32)),
        Case("az login --service-principal -u app --password §", noise(34)),
        Case("GROQ_API_KEY: §", "gsk_" + noise(52)),
        Case("try § instead", "sk-ant-api03-" + noise(95)),
        Case("remote: https://oauth2:§@git.test/a.git", "glpat-" + noise(20)),
        Case("ALTER USER app WITH PASSWORD '§';", password()),
        Case("My password is § if you need to log in", password()),
        Case("user ann, pw §", password()),
        Case("> authorization: Bearer §", noise(64)),
        Case("GET /v1/items?apikey=§ HTTP/1.1", hexadecimal(32)),
        Case("    12→WEBHOOK_SECRET=§", "whsec_" + noise(32)),
        Case("helm install shop --set db.password=§", password()),
        Case("storePassword=§", password()),
        Case("| API key | § |", noise(32)),
        Case("encryption_key: '§'", hexadecimal(64)),
        Case('AccessKeyId: "§"', "ASIA" + noise(16, CAPITALS)),
        Case("§", private_key(kind="EC PRIVATE KEY")),
        Case("ansible_become_pass: §", password()),
    ]


def later_harmless():
    return [
        f"Merge {hexadecimal(7)} into {hexadecimal(40)}",
        f'ETag: "{hexadecimal(32)}"',
        f"request_id: req_{noise(24)}",
        f"tool_use_id: toolu_01{noise(22)}",
        f"partition_key={uuid.UUID(hexadecimal(32))}",
        f"Key fingerprint is SHA256:{noise(43)}",
        f"data:image/png;base64,{noise(300)}",
        "password = request.form['password']",
        "let token: String = fetch_token()?;",
        "Password: cfg.DB.Password,",
        "api_key=API_KEY, secret=SECRET",
        "DATABASE_URL=postgres://USER:PASSWORD@HOST/DB",
        'password: "{{ vault_db_password }}"',
        "tokenizer = 'cl100k_base'",
        "eos_token='<|endoftext|>'",
        "We moved password hashing to argon2id in March.",
        "The password rotation2026 project is late.",
        "Top secret: Q3 pricing goes up 12%.",
        "PASS: test_login_2fa (0.03s)",
        "mysql -h db -u app -P3306",
        "- [ ] Rotate DB_PASSWORD: ask Priya",
        "secret_key = models.CharField(max_length=64)",
    ]
