import re
import subprocess
import sys
from pathlib import Path

import pytest

import dossier_core

PAGE = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")


def fenced(language):
    [block] = re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.DOTALL | re.MULTILINE)
    return block


def output_of(script, folder):
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_example_prints_what_the_page_says(tmp_path):
    assert output_of(fenced("python"), tmp_path) == fenced("text")
    assert "Draft the tiers" in (tmp_path / "sample-store/pricing/dossier.md").read_text()


def test_the_page_lists_exactly_the_public_names():
    first_cells = re.findall(r"^\| (`.*?) \|", PAGE, re.MULTILINE)
    listed = re.findall(r"\w+", " ".join(first_cells))
    assert sorted(listed) == sorted(dossier_core.__all__)


@pytest.mark.parametrize("name", dossier_core.__all__)
def test_a_public_name_is_there(name):
    assert getattr(dossier_core, name).__name__ == name
    assert name in dir(dossier_core)


def test_an_unlisted_name_is_not():
    assert not hasattr(dossier_core, "Catalog")


def test_importing_the_package_loads_none_of_its_modules(tmp_path):
    loaded = output_of("import sys, dossier_core; print(*sys.modules)", tmp_path).split()
    assert [name for name in loaded if name.startswith("dossier")] == ["dossier_core"]
