"""The real model, for the tests that ask for the fixture `model`. All others run without it.

`python -m tests.meaning`, which `make model` runs, fetches it into `.tools/model`.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from dossier_core.search.meaning import installing

FOLDER = Path(__file__).parent.parent / ".tools" / "model"
REQUIRED = bool(os.environ.get("DOSSIER_REQUIRE_MODEL"))  # in CI, a skip would hide a fault


def is_fetched():
    return all((FOLDER / file.name).is_file() for file in installing.FILES)


def link_model():
    """Puts the model where `dossier init --meaning` would, under the present HOME."""
    for file in installing.FILES:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.symlink_to(FOLDER / file.name)


@pytest.fixture
def model_folder():
    if is_fetched() and installing.has_extra():
        return FOLDER
    reason = "search by meaning needs its model: run `make model`"
    if REQUIRED:
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture
def model(model_folder, scratch_environment):
    link_model()


def fetch():
    if is_fetched():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = scratch
        installing.install()
        for file in installing.FILES:
            shutil.move(file.path, FOLDER / file.name)


if __name__ == "__main__":
    fetch()
