import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.errors import DossierError
from dossier_core.plans import tasks
from dossier_core.service import planning
from tests.support import DATA, create, stdio_agent
from tests.tui.driver import running

TASKS = (DATA / "spec-kit-tasks.md").read_text()


def write_tasks(repo, name="001-albums", text=TASKS):
    path = repo / "specs" / name / "tasks.md"
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    return path


def test_only_tasks_are_steps_and_the_first_open_one_is_current():
    plan = tasks.parse(TASKS)
    openings = [step.title[:4] for step in plan.steps]
    assert openings == ["T001", "T002", "T003", "T004", "T005", "Tell"]
    assert (plan.outcome, plan.done, plan.current.title[:4]) == ("valid", 1, "T002")
    assert plan.steps[3].phase.startswith("Phase 2")
    assert tasks.parse(TASKS.replace(" ", "\N{NO-BREAK SPACE}")) == plan


def test_a_task_with_an_unknown_marker_is_named():
    plan = tasks.parse(TASKS.replace("[ ] T005", "[~] T005"))
    assert plan.errors == ["line 31: its marker is not known; use [ ] or [X]"]


ROWS = ["- [ ] T1 [P] a", "* [x] **T2** b", "  - [ ] c", "- [>] T3", "- [P] d", "## Notes", "## A"]


@given(
    st.lists(st.sampled_from([*ROWS, "```", "<!--", "-->"]), max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_each_tick_changes_one_character_until_the_list_is_complete(rows, newline):
    text = newline.join(["\ufeff- [ ] T0 first", *rows])
    plan = tasks.parse(text)
    for _ in range(plan.done, len(plan.steps)):
        ticked = tasks.tick(text, tasks.parse(text).current)
        assert sum(old != new for old, new in zip(text, ticked, strict=True)) == 1
        text = ticked
    assert tasks.parse(text).outcome == "complete"


def test_a_list_is_attached_and_followed_on_the_command_line(ctx, cli, tmp_path):
    create(ctx)
    text = TASKS.replace("\n", "\r\n")
    path = write_tasks(tmp_path / "repo", text=text)
    assert "1/6 done" in cli("plan", "attach", "pricing", str(path)).stdout
    of = ("--dossier", "pricing")
    done = cli("plan", "done", *of, "--files", "specs,src/db.py", "--result", "ok")
    assert "has no src/db.py." in done.stderr
    assert "no place for evidence" in done.stderr
    prompt = cli("plan", "run", *of).stdout
    assert all(part in prompt for part in (str(path), "- T003", "- T004", "--dossier pricing"))
    assert '"T003" or "T004"' in cli("plan", "done", *of, "--step", "T005", code=1).stderr
    cli("plan", "done", *of, "--step", "t004")
    ticked = text.replace("[ ] T002", "[X] T002").replace("[ ] T004", "[X] T004")
    assert path.read_bytes() == ticked.encode()
    assert [file.name for file in path.parent.iterdir()] == ["tasks.md"]
    with pytest.raises(DossierError, match="spec-kit's to manage"):
        planning.archive(ctx, ref="pricing")
    path.unlink()
    assert planning.status_of(ctx.store.locate("pricing")).outcome == "not found"


def test_a_file_with_no_tasks_is_not_attached(ctx, tmp_path):
    create(ctx)
    path = write_tasks(tmp_path, text="# Spec\n")
    with pytest.raises(DossierError, match="has no tasks"):
        planning.attach(ctx, "pricing", tasks_file=str(path.parent))
    assert planning.status_of(ctx.store.locate("pricing")) is None


def test_the_list_that_is_meant_is_found_by_folder_or_branch(ctx, tmp_path):
    repo = tmp_path / "repo"
    first = write_tasks(repo)
    at_top = ctx._replace(cwd=repo)
    assert planning.status(at_top).data.feature == "001-albums"
    write_tasks(repo, "002-tags")
    with pytest.raises(DossierError, match="001-albums, 002-tags"):
        planning.status(at_top)
    subprocess.run(["git", "init", "-qb", "002-tags", repo], check=True)
    assert planning.status(at_top).data.feature == "002-tags"
    assert planning.status(ctx._replace(cwd=first.parent)).data.feature == "001-albums"
    planning.init(at_top, "own")
    assert planning.status(at_top).data.feature == "own"


async def test_an_agent_follows_a_list_while_the_app_shows_it(ctx, home, tmp_path):
    create(ctx)
    write_tasks(tmp_path / "repo")
    async with running(home) as ui, stdio_agent(home, cwd=tmp_path / "repo") as agent:
        await agent("plan", action="attach", id="pricing", path="specs/001-albums/tasks.md")
        await ui.press("enter")
        await ui.sees("1/6")
        await ui.press("enter", "P")
        await ui.sees("Phase 1: Setup", "▶ T002")
        await agent("plan", action="done", id="pricing", step="T002")
        await ui.sees("Phase 2: User Story 1", "▶ T003 [P] [US1]")
