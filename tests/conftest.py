import logging
import os
import shutil
import time

import pytest
from hypothesis import HealthCheck, settings

from dossier_core.model.date_format import NOT_CHOSEN, use_format
from tests.meaning import model, model_folder  # noqa: F401 (fixtures)
from tests.support import DATA, Cli, opened

LONG = bool(os.environ.get("DOSSIER_LONG_TESTS"))
OUTSIDE_PREFIXES = ("CLAUDE", "ANTHROPIC", "DOSSIER", "XDG_")
OUTSIDE_NAMES = ("VISUAL", "EDITOR", "NO_COLOR", "TMUX")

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
        if name.startswith(OUTSIDE_PREFIXES) or name in OUTSIDE_NAMES:
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    use_format(NOT_CHOSEN)


@pytest.fixture(autouse=True)
def nothing_fails_unexpectedly(caplog):
    """The app and the tools log a bug and carry on; a test must not."""
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    ours = [record for record in errors if record.name.startswith("dossier")]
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
    """A context on a copy of the store that the Go tool wrote."""
    return ctx


@pytest.fixture
def cli(home):
    return Cli(home)
