import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from dossier_core.service import sessions
from dossier_core.service.briefing import brief
from tests.support import DOSSIER, create, state, stdio_agent, tree
from tests.tui.driver import running

STATE = """\
# Current Step
One

# Execution Plan
- [>] One
- [ ] Two

# Risks
- Late

# Evidence
"""


@pytest.fixture
def repo(tmp_path, cli):
    """A git repository. Commands run in a folder within it."""
    root = tmp_path / "my repo"
    (root / "src").mkdir(parents=True)
    (root / "readme.md").write_text("Hello")
    subprocess.run(["git", "init", "-q", root], check=True)
    cli.cwd = root / "src"
    return root


def write_plan(folder, text=STATE):
    (folder / "FEATURE.md").write_text("# Feature\nExport to CSV.\n")
    (folder / "STATE.md").write_text(text)


def test_a_feature_from_init_to_complete_on_the_command_line(cli, repo):
    started = cli("plan", "init", "CSV Export")
    assert "context: readme.md" in started.stdout
    assert "no AGENTS.md" in started.stderr
    assert "no README" not in started.stderr
    current = repo / ".handoff/current"
    assert os.readlink(current) == "features/csv-export"
    assert "FEATURE.md is not filled in" in cli("plan", "run", code=1).stderr
    assert "csv-export" in cli("plan", "prompt", "start", "--raw").stdout
    cli("plan", "validate", code=1)
    (current / "FEATURE.md").write_text("Export to CSV.")
    (repo / ".handoff/config.toml").write_bytes('\ufefflanguage = "Türkçe"\r\n'.encode())
    prompt = cli("plan", "run", "--raw")
    assert prompt.stdout.startswith("Plan the feature")
    assert "Türkçe" in prompt.stdout
    assert not prompt.stderr
    assert "{{" not in prompt.stdout
    assert "SPEC.md is not written" in cli("plan", "tasks", code=1).stderr
    write_plan(current, STATE.replace("[ ]", "[>]"))
    assert "STATE.md, lines 5, 6" in cli("plan", "run", code=1).stderr
    write_plan(current)
    expected = {
        "feature": "csv-export",
        "outcome": "valid",
        "done": 0,
        "total": 2,
        "current": "One",
        "risks": ["Late"],
    }
    assert cli.data("plan", "status").items() >= expected.items()
    assert cli.data("plan", "run")["kind"] == "start"
    with subprocess.Popen(
        [DOSSIER, "plan", "status", "--follow", "--json"],
        env=cli.env,
        cwd=repo,
        stdout=subprocess.PIPE,
    ) as follower:
        assert json.loads(follower.stdout.readline())["data"]["done"] == 0
        cli("plan", "done", "--result", "tests pass")
        assert cli("plan", "next").stdout == "Two\n"
        assert cli.data("plan", "run")["kind"] == "continue"
        cli("plan", "done", "--step", "One", code=1)
        assert "without evidence: Two" in cli("plan", "done").stderr
        assert json.loads(follower.stdout.readlines()[-1])["data"]["outcome"] == "complete"
    assert "is complete" in cli("plan", "run").stdout


def test_nothing_is_overwritten_or_deleted(cli, repo):
    cli("plan", "init", "a")
    write_plan(repo / ".handoff/current")
    cli("plan", "export")
    (repo / ".handoff/templates/default_drift_prompt.md").write_text(
        "Mine: {{feature_name}} {{unknown}}"
    )
    before = tree(repo)
    cli("plan", "init", "a")
    cli("plan", "export")
    assert tree(repo) == before
    assert cli("plan", "drift", "--raw").stdout == "Mine: a {{unknown}}\n"
    cli("plan", "archive")
    cli("plan", "init", "a")
    cli("plan", "init", "../b")
    cli("plan", "switch", "a")
    cli("plan", "archive", "a", code=1)
    listed = [(row["feature"], row["current"]) for row in cli.data("plan", "list")]
    assert listed == [("a", True), ("a.archived", False), ("b", False)]
    cli("plan", "ignore")
    cli("plan", "ignore")
    assert (repo / ".git/info/exclude").read_text().count(".handoff/") == 1


def test_of_several_finishing_at_once_each_finishes_one_step(cli, repo):
    cli("plan", "init")
    write_plan(repo / ".handoff/current", STATE.replace("- [ ] Two\n", "- [ ] More\n" * 5))

    def finish_step(number):
        return cli.data("plan", "done", "--result", number)["done"]

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(finish_step, range(4))) == [1, 2, 3, 4]


async def test_an_agent_takes_an_attached_feature_to_complete_while_the_app_follows(
    ctx, home, repo
):
    create(ctx, lead="Wen")
    async with running(home) as ui, stdio_agent(home, cwd=repo) as agent:
        await agent("plan", action="init", name="export")
        write_plan(repo / ".handoff/current")
        await agent("plan", action="attach", id="pricing")
        await ui.press("enter")
        await ui.sees("0/2: One")
        resumed = sessions.resume(ctx._replace(session_id="s"), "pricing")
        assert 'current step is "One"' in resumed.next_actions[0]
        await ui.press("enter", "P")
        await agent("plan", action="done", files=["a.py"], result="ok")
        await ui.sees("✓ One", "▶ Two", "1/2")
        assert "plan 1/2: Two" in brief(ctx, "Wen").data.markdown
        status = await agent("plan", action="done", id="pricing", result="ok")
        assert status["outcome"] == "complete"
        await ui.sees("2/2")
        repo.rename(repo.with_name("moved"))
        await ui.sees("is no longer in")


def test_a_plan_can_live_in_the_dossier(ctx, home, cli):
    create(ctx)
    cli("plan", "init", "--dossier", "pricing")
    write_plan(home / "pricing/plan/current")
    assert "plan done --dossier pricing" in cli("plan", "run", "--dossier", "pricing").stdout
    cli("plan", "done", "--dossier", "pricing")
    assert state(ctx).plan.summary == "plan 1/2: Two"


def test_starting_a_dossiers_own_plan_says_which_attached_one_it_replaces(ctx, cli, repo):
    create(ctx)
    cli("plan", "init", "export")
    cli("plan", "attach", "pricing")
    assert "features/export" in cli("plan", "init", "--dossier", "pricing").stderr
    assert not cli("plan", "init", "--dossier", "pricing").stderr
