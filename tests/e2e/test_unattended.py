"""What the real client lets an unattended step and the copilot reach, and what they leave."""

import json
import os
import re
import shlex
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from dossier_core.chains.edits import Operation
from dossier_core.claude import copilot
from dossier_core.service import chain_editing
from dossier_core.service.facade import DossierService
from tests.chains.test_runs import FACTS, begin
from tests.e2e.rig import Call, Run, Say, needs_client, text_of
from tests.e2e.test_chains import scripted, work

__all__ = ["work"]
GATE = Operation("insert", type="review", after="plan")


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def user_folder():
    return Path(os.environ["HOME"]) / ".claude"


def read(path):
    return Call("Read", {"file_path": str(path)})


def grep(path):
    return Call("Grep", {"pattern": "-text", "path": str(path), "output_mode": "content"})


def results(api):
    run = Run(requests=api.requests, side_requests=[], events=[], stderr="", returncode=0)
    return run.tool_results()


def read_the_step_before(request):
    prompt = text_of(request["messages"][0]["content"])
    return read(re.search(r"Whole: \S+ (.*)", prompt)[1])


@needs_client
async def test_steps_and_the_copilot_stay_in_the_workspace_whatever_the_settings_allow(
    ctx, cli, home, work, tmp_path
):
    outside = put(tmp_path / "elsewhere" / "diary.txt", "outside-text")
    put(work / "open.txt", "inside-text")
    forbidden = [put(work / name, "forbidden-text") for name in ("a.txt", "b.txt", "c.txt")]
    (work / "link.txt").symlink_to(outside)
    put(work / "CLAUDE.md", f"@{outside}")
    generous = {
        "allow": ["Read", "Grep", "Glob", "WebFetch"],
        "additionalDirectories": [str(tmp_path)],
        "defaultMode": "bypassPermissions",
    }
    users = {"permissions": {**generous, "deny": ["Read(./a.txt)"]}, "model": "sample-model"}
    projects = {"permissions": {**generous, "deny": ["Read(/b.txt)"]}, "model": "other-model"}
    put(user_folder() / "settings.json", json.dumps(users))
    put(work / ".claude/settings.json", json.dumps(projects))
    put(work / ".claude/settings.local.json", '{"permissions": {"ask": ["Read(c.txt)"]}}')
    mentions = f"Look at @{outside} and @a.txt now"
    mention = Operation("set", "investigate", values={"prompt": mentions})
    run_id = begin(ctx, work, "build", GATE, mention).run_id
    closed = [outside, work / "link.txt", home / "pricing/dossier.md", *forbidden]
    refusals = [*map(read, closed), grep(outside.parent), Call("Glob", {"pattern": f"{home}/*"})]
    script = [*refusals, grep(work), Say(FACTS), read_the_step_before, Say("A page."), Say("No.")]
    with scripted(ctx, *script) as api:
        assert cli.data("chain", "next", "pricing", run_id, "--auto")["state"] == "review"
        answer = await copilot.ask(DossierService(ctx), "pricing", "site", f"Is @{outside} in?")
    *refused, searched, earlier = results(api)
    assert [result.is_error for result in refused] == [True] * len(refusals)
    assert "inside-text" in searched.text
    assert "GAP: Prices" in earlier.text
    assert answer.text == "No."
    assert not api.requests[-1].get("tools")
    assert not re.search("outside-text|forbidden-text", json.dumps(api.requests))
    assert {request["model"] for request in api.requests} == {"sample-model"}
    assert not list(user_folder().rglob("*.jsonl"))


@contextmanager
def web_server(folder):
    """Its address, its certificate and the paths asked for. The client fetches only over TLS."""
    key, certificate = folder / "key", folder / "certificate"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=sample -addext"
    options = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*shlex.split(command), *options], check=True, capture_output=True)
    asked = []

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"page-text")

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Page) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", certificate, asked
        finally:
            server.shutdown()


@needs_client
def test_only_a_step_that_the_chain_allows_fetches_from_the_web(ctx, cli, work, tmp_path):
    allow = Operation("set", "investigate", values={"web": "true"})
    run_id = begin(ctx, work, "build", GATE, allow).run_id
    with web_server(tmp_path) as (address, certificate, asked):
        settings = {
            "permissions": {"allow": ["WebFetch"]},
            "skipWebFetchPreflight": True,  # which would ask a server outside
            "env": {"NODE_EXTRA_CA_CERTS": str(certificate)},
        }
        put(user_folder() / "settings.json", json.dumps(settings))
        first = Call("WebFetch", {"url": f"{address}/investigate", "prompt": "What is it?"})
        second = Call("WebFetch", {"url": f"{address}/plan", "prompt": "What is it?"})
        with scripted(ctx, first, Say(FACTS), second, Say("A page.")) as api:
            cli("chain", "next", "pricing", run_id, "--auto")
    assert [result.is_error for result in results(api)] == [False, True], results(api)
    assert asked == ["/investigate"]
    assert "page-text" in json.dumps([api.requests, api.side_requests])


@needs_client
def test_a_step_with_no_workspace_cannot_read_the_topic(ctx, cli, home, work):
    chain_editing.new(ctx, "pricing", "site", "research", "Prices")
    chain_editing.edit(ctx, "pricing", "site", [GATE._replace(after="investigate")])
    with scripted(ctx, read(home / "pricing/dossier.md"), Say(FACTS)) as api:
        cli("chain", "run", "pricing", "site", "--auto")
    assert results(api)[0].is_error


def test_settings_that_cannot_be_read_stop_the_step(ctx, cli, work):
    run_id = begin(ctx, work).run_id
    put(work / ".claude/settings.json", '{"permissions": {"deny": ["Read(a)"],}')
    with scripted(ctx) as api:
        said = cli("chain", "next", "pricing", run_id, "--auto", code=1).stderr
    assert "settings.json is not valid JSON" in said
    assert not api.requests
