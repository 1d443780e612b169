import logging
import os
import shutil
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support import DATA, Cli, opened

LONG = bool(os.environ.get("DOSSIER_LONG_TESTS"))
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=3000 if LONG else 150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """No test sees the real home, store, cache or Claude Code settings."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "DOSSIER", "XDG_")) or name in (
            "VISUAL",
            "EDITOR",
            "NO_COLOR",
        ):
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture(autouse=True)
def nothing_fails_unexpectedly(caplog):
    """The app and the tools log a bug and carry on; a test must not."""
    yield
    ours = [
        r
        for r in caplog.get_records("call")
        if r.levelno >= logging.ERROR and r.name.startswith("dossier")
    ]
    assert not ours, "\n".join(logging.Formatter().format(record) for record in ours)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def ctx(home):
    context = opened(home)
    yield context
    context.store.catalog.close()


@pytest.fixture
def go_home(home):
    shutil.copytree(DATA / "go-store", home, dirs_exist_ok=True)
    return home


@pytest.fixture
def go(go_home, ctx):
    return ctx


@pytest.fixture
def cli(home):
    return Cli(home)
