"""The clone, against bare repositories and a real git server on loopback."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.sync import git, urls
from dossier_core.sync.clone import Clone
from dossier_core.sync.failures import SyncFailure
from tests.support import append, body_of, create, save
from tests.sync.machines import settle


def bare(path, *options):
    subprocess.run(["git", "init", "--quiet", "--bare", *options, path], check=True)
    return str(path)


def send(path, url, writes):
    with Clone(path, url) as clone:
        commit = clone.commit(clone.fetch(), writes, author="Ana <sample>")
        assert clone.push(commit)
        return commit


def receive(path, url):
    with Clone(path, url) as clone:
        return {name: b"".join(blob.blocks()) for name, blob in clone.files(clone.fetch()).items()}


def failure_of(path, url):
    with pytest.raises(SyncFailure) as failure:
        send(path, url, {"a": b"1"})
    return failure.value


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def remote(tmp_path):
    return bare(tmp_path / "remote.git")


@pytest.fixture
def server(tmp_path, remote, monkeypatch):
    """`git http-backend` behind a login."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    login = "Basic " + base64.b64encode(b"ana:sesame").decode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get("Authorization") != login:
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=git\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            environment = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(tmp_path),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "ana",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            reply = subprocess.check_output(["git", "http-backend"], input=request, env=environment)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        def do_POST(self):
            self.do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()


def address(server, password):
    return f"http://ana:{password}@127.0.0.1:{server.server_port}/remote.git"


def test_files_cross_a_real_server_byte_for_byte(tmp_path, server):
    files = {'a/Ü "b"\\c': b"one\r\ntwo\n", "empty": b"", "large": bytes(9 << 20)}
    send(tmp_path / "one", address(server, "sesame"), files)
    assert receive(tmp_path / "two", address(server, "sesame")) == files


def test_two_stores_join_and_merge_through_a_real_server(machine, server):
    laptop, desktop = machine("laptop"), machine("desktop")
    create(laptop.ctx)
    for one in (laptop, desktop):
        one.connect(address(server, "sesame"))
    append(laptop.ctx, "- From the laptop.")
    save(desktop.ctx, fields={"status": "blocked"})
    assert settle(laptop, desktop) == []
    assert laptop.revisions() == desktop.revisions()
    assert "From the laptop." in body_of(desktop.ctx)
    assert laptop.ctx.store.locate("pricing").read().fields.status == "blocked"


def test_a_refused_login_is_named_without_the_password(tmp_path, server):
    failure = failure_of(tmp_path / "one", address(server, "hunter2"))
    assert failure.cause == "login"
    assert "hunter2" not in failure.message


def test_git_asks_for_a_login_only_when_allowed(tmp_path, server, monkeypatch):
    monkeypatch.setenv("GIT_ASKPASS", script(tmp_path / "ask", "echo sesame"))
    url = f"http://ana@127.0.0.1:{server.server_port}/remote.git"
    assert failure_of(tmp_path / "one", url).cause == "login"
    with git.asking():
        send(tmp_path / "one", url, {"a": b"1"})


def test_a_server_that_is_silent_or_gone_is_offline(tmp_path, server, monkeypatch):
    server.shutdown()
    with monkeypatch.context() as patch:
        patch.setattr(git, "SILENCE_SECONDS", 0.2)
        assert failure_of(tmp_path / "one", address(server, "sesame")).cause == "offline"
    server.server_close()
    assert failure_of(tmp_path / "one", address(server, "sesame")).cause == "offline"


def test_the_second_of_two_pushes_is_told_to_go_round_again(tmp_path, remote):
    first = send(tmp_path / "one", remote, {"a": b"1", "b": b"1"})
    with Clone(tmp_path / "two", remote) as clone:
        late = clone.commit(clone.fetch(), {"c": b"2"}, author="Ben")
        second = send(tmp_path / "one", remote, {"a": None, "d/e": b"3"})
        assert not clone.push(late)
        assert clone.fetch() == second
        assert clone.changed(first, second) == ["a", "d/e"]
        assert clone.descends(second, first)
        assert not clone.descends(second, "1" * 40)
        unpushed = clone.files(late)["c"].id
        clone.drop_unpushed()
        assert clone.blob(unpushed) is None


def test_each_failure_has_its_cause(tmp_path, remote, monkeypatch):
    assert failure_of(tmp_path / "one", str(tmp_path / "absent")).cause == "no_repository"
    modern = bare(tmp_path / "modern.git", "--object-format=sha256")
    assert failure_of(tmp_path / "one", modern).cause == "sha256"
    script(tmp_path / "remote.git/hooks/pre-receive", "exit 1")
    assert failure_of(tmp_path / "one", remote).cause == "refused"
    monkeypatch.setenv("PATH", str(tmp_path / "absent"))
    assert failure_of(tmp_path / "one", remote).cause == "no_git"


@pytest.mark.parametrize("pattern", ["HEAD", "config", "refs/remotes/*/dossier", "objects/*/*"])
def test_a_clone_whose_files_were_cut_short_heals(tmp_path, remote, pattern):
    send(tmp_path / "one", remote, {"a": b"1"})
    for path in (tmp_path / "one").glob(pattern):
        path.unlink()
        path.touch()
    (tmp_path / "one/refs/outgoing.lock").touch()
    send(tmp_path / "one", remote, {"b": b"2"})
    assert receive(tmp_path / "one", remote) == {"a": b"1", "b": b"2"}


def test_the_users_hooks_and_repository_play_no_part(tmp_path, remote, monkeypatch):
    script(tmp_path / "hooks/pre-push", "exit 1")
    settings = f"[core]\nhooksPath={tmp_path}/hooks\nautocrlf=true\n[push]\ngpgSign=true\n"
    (tmp_path / "user/.gitconfig").write_text(settings)
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "absent"))
    send(tmp_path / "one", remote, {"a": b"1\r\n"})
    assert receive(tmp_path / "two", remote) == {"a": b"1\r\n"}


@pytest.mark.parametrize("url", ["", "--help", "ext::true", "ssh://-v/a", "ftp://a/b", "a\nb"])
def test_what_is_not_an_address_is_refused(url):
    with pytest.raises(DossierError):
        urls.checked(url)


@pytest.mark.parametrize("login", ["token@", "ana:se@same@", "ana:se/same@"])
def test_an_address_is_shown_without_its_login(login):
    assert urls.shown(f"https://{login}example.com/a.git") == "https://example.com/a.git"
