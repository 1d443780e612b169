from pathlib import Path

import pytest

from tests.e2e.rig import run_client


@pytest.fixture
def home(tmp_path):
    return tmp_path / "a store with spaces"


@pytest.fixture
def claude(cli):
    """Runs the real client in a home that `dossier init` has set up."""
    cli("init", "-y", "--offline")
    return lambda *script, **options: run_client(Path(cli.env["HOME"]), *script, **options)
