import pytest

from dossier_core.plans.evidence import missing_files
from dossier_core.plans.state import Evidence
from dossier_core.service import planning
from tests.plans.test_workflow import write_plan


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        ("a.py", []),
        ("my notes, v2.md", []),
        ("[id].tsx", []),
        ("`a.py:12-20`, *.tsx; a.py::test_it", []),
        ("a.py (new, small), old.py (deleted)", []),
        ("a.py, b.py c.py", ["b.py", "c.py"]),
        ("other notes.md", ["other notes.md"]),
        ("*.rs", ["*.rs"]),
        ("x" * 5000, ["x" * 5000]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_files_are_found_as_people_type_them(tmp_path, given, missing):
    for name in ("a.py", "my notes, v2.md", "[id].tsx"):
        (tmp_path / name).touch()
    assert missing_files([given], [tmp_path]) == missing


def test_a_missing_file_is_warned_of_and_the_step_is_still_finished(ctx, tmp_path):
    repo = tmp_path / "repo"
    (repo / "src").mkdir(parents=True)
    (repo / "top.py").touch()
    (repo / "src/near.py").touch()
    write_plan(planning.init(ctx._replace(cwd=repo), "export").data.path)
    evidence = Evidence(files=["top.py", "near.py", "SPEC.md", "export.py"])
    result = planning.finish_step(ctx._replace(cwd=repo / "src"), evidence)
    assert result.data.done == 1
    [warning] = result.warnings
    assert warning.endswith("has no export.py.")
