import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import DOSSIER, POSTGRES


@pytest.fixture
def shell(cli, go_home):
    cli("lead", POSTGRES, "Li, Wei")
    env = cli.env | {"PATH": f"{Path(DOSSIER).parent}:{cli.env['PATH']}"}
    return lambda *command: subprocess.check_output(command, env=env, text=True)


@pytest.mark.parametrize(
    ("line", "word", "offered"),
    [
        ("bri", "bri", "brief"),
        ("show post", "post", POSTGRES),
        ("status x BL", "BL", "blocked"),
        ("brief --lead pri", "pri", "Priya\\ Raman"),
        ("brief --lead=pri", "pri", "Priya\\ Raman"),
        ('met "Priya R', '"Priya R', "Priya Raman"),
        ("met li", "li", "Li\\,\\ Wei"),
    ],
)
def test_bash_completes_commands_slugs_statuses_and_leads(shell, line, word, offered):
    script = """
        eval "$(dossier completion bash)"
        COMP_LINE="dossier $1" COMP_POINT=999 COMP_WORDS=("$2") COMP_CWORD=0
        _dossier_completion dossier
        echo "${COMPREPLY[@]}"
    """
    assert shell("bash", "-c", script, "-", line, word) == f"{offered}\n"


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
@pytest.mark.parametrize(
    ("line", "offered"), [("met Li", "Li, Wei"), ("brief --lead=Pri", "--lead=Priya Raman")]
)
def test_fish_completes_a_whole_name(shell, line, offered):
    script = f'dossier completion fish | source; complete -C "dossier {line}"'
    assert shell("fish", "-c", script).strip() == offered
