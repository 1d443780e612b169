import subprocess
import sys

from tests.support import POSTGRES, POSTGRES_CONFLICT

LIST_THEN_PRINT_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
sys.argv[1:] = ["ls", "--json"]
from dossier_tui.cli.main import main
main()
"""


def test_a_topic_from_creation_to_the_archive(cli, home):
    created = cli.data("promote", "Pricing", "--distilled-file", "-", stdin="# Pricing\n")
    assert created["slug"] == "pricing"
    base = cli.json("show", "pricing")["revision"]
    cli("lead", "pricing", "Wen")
    cli("next", "pricing", "Call [b]them[/b]")
    cli("rename", "pricing", "Prices")
    cli("questions", "pricing", "add", "Who?", "When?")
    cli("priority", "pricing", "--importance", "h", "--due", "2027-01-12")
    saved = cli("save", "pricing", "--base", base, "--from-file", "-", stdin="New.\n")
    assert "merged" in saved.stderr
    cli("save", "pricing", "--append", "Findings", "--from-file", "-", stdin="- One.")
    [row] = cli.json("ls")
    expected = {
        "name": "Prices",
        "lead": "Wen",
        "open_questions": ["Who?", "When?"],
        "priority_score": 2,
    }
    assert row.items() >= expected.items()
    shown = cli("recall", "pricing").stdout
    assert "Call [b]them[/b]" in shown and shown.endswith("New.\n\n## Findings\n- One.\n")
    assert cli("path", "pricing").stdout == f"{home / 'pricing'}\n"
    cli("archive", "pricing")
    assert cli.json("ls") == [] and len(cli.json("ls", "--status", "all")) == 1


def test_conflicts_are_listed_shown_and_settled(cli, go_home):
    assert len(cli.data("conflicts")) == 2
    shown = cli("conflicts", POSTGRES, POSTGRES_CONFLICT).stdout
    assert "proposed │ Staging replica fell behind" in shown
    cli("resolve", POSTGRES, POSTGRES_CONFLICT, "--from-file", "-", stdin="Settled.\n")
    assert cli.json("show", POSTGRES)["distilled_state"] == "Settled.\n"
    assert cli.data("conflicts", POSTGRES) == []


def test_failures_exit_1_and_bad_usage_2(cli, go_home):
    assert cli.json("status", POSTGRES, "nope", code=1)["error"]["code"] == "invalid_input"
    assert POSTGRES in cli("show", "postgres", code=1).stderr
    assert "no file" in cli("save", POSTGRES, "--from-file", "missing.md", code=1).stderr
    assert "needs a terminal" in cli(code=1).stderr
    cli("priority", POSTGRES, code=2)
    cli("nonsense", code=2)


def test_the_home_flag_wins_before_or_after_the_command(cli, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    assert cli("--home", other, "path").stdout == f"{other}\n"
    assert cli("path", "--home", other).stdout == f"{other}\n"


def test_terminal_escapes_are_shown_as_text(cli):
    cli("promote", "Red \x1b[31m\x9b", "--distilled", "\x1b]0;title\x07", "--lead", "\x1b[2J")
    for output in (
        cli("ls"),
        cli("show", "red-31m"),
        cli("ls", "--json"),
        cli("show", "\x1b[2J", code=1),
    ):
        assert not {"\x1b", "\x9b", "\x07"} & set(output.stdout + output.stderr)
    assert "␛[31m" in cli("ls").stdout


def test_reading_commands_import_nothing_heavy(cli):
    cli("promote", "Pricing")
    cli("ls")
    command = [sys.executable, "-c", LIST_THEN_PRINT_MODULES]
    modules = set(subprocess.check_output(command, env=cli.env, text=True).split())
    assert "click" in modules
    assert not modules & {"textual", "mcp", "pydantic", "asyncio", "tantivy", "yaml"}


def test_output_is_utf8_in_any_locale(cli, go_home):
    assert "Tomás" in cli("ls", LANG="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0").stdout


def test_a_due_date_in_words_is_shown_back(cli):
    cli("promote", "Pricing")
    done = cli("priority", "pricing", "--due", "12 Jan 2027")
    assert "It is due on Tue 01/12/27." in done.stdout + done.stderr


def test_several_are_tagged_and_archived_past_one_that_is_missing(cli):
    for name in ("Pricing", "Hiring"):
        cli("promote", name)
    cli("tag", "pricing", "hiring", "--add", "q1, #Billing")
    cli("tag", "hiring", "--remove", "billing")
    assert [row["tags"] for row in cli.json("ls")] == [["q1", "billing"], ["q1"]]
    assert " new " in cli("ls").stdout
    done = cli("archive", "pricing", "nowhere", "hiring", code=1)
    assert "nowhere" in done.stderr
    assert cli.json("ls") == []
    assert cli.data("archive", "pricing")["slug"] == "pricing"


def test_the_app_starts_without_search_the_engines_or_saving():
    script = "import sys, dossier_tui.app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    for_later = {"dossier_core.chains", "dossier_core.plans", "dossier_core.service.commit"}
    assert "textual" in loaded
    assert not loaded & {"tantivy", "numpy", "mcp", *for_later}
