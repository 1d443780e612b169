"""Secrets that pass through the real client reach the model, and never the store."""

import json

from dossier_core.chains.edits import Operation
from dossier_core.claude import copilot
from dossier_core.service import chain_editing
from dossier_core.service.facade import DossierService
from tests.e2e.rig import Call, Say, needs_client
from tests.e2e.test_chains import scripted
from tests.e2e.test_claude_code import finding, tool, transcripts
from tests.made_up_secrets import github_token, password
from tests.service.test_screening import holders
from tests.support import DOSSIER, body_of, create

pytestmark = needs_client


def test_a_prompt_a_tools_output_a_save_and_a_command_are_all_masked(
    ctx, home, cli, claude, tmp_path
):
    create(ctx)
    token, secret = github_token(), password()
    project = tmp_path / "project"
    project.mkdir()
    (project / "db.txt").write_text(f"postgres://app:{secret}@db/app\n")
    script = [
        tool("session", id="pricing"),
        Call("Bash", {"command": "cat db.txt"}),
        finding(f"- Staging has DB_PASSWORD={secret}"),
        Call("Bash", {"command": f"{DOSSIER} link pricing --from-file db.txt"}),
        Say("Noted."),
    ]
    run = claude(
        script,
        [f"pick up pricing, my token is {token}"],
        args=["--allowedTools", "Bash"],
        env={"DOSSIER_HOME": str(home)},
        cwd=project,
    )
    _, read, saved, linked = (result.text for result in run.tool_results())
    assert secret in read
    assert "Masked 1 secret (1 password) in this save." in saved
    assert "Masked 1 secret (1 password) in source art_" in linked
    archived = "".join(transcripts(ctx))
    assert "my token is [masked:github-token]" in archived
    assert "postgres://app:[masked:password]@db/app" in archived
    assert "DB_PASSWORD=[masked:password]" in body_of(ctx)
    assert "3 secrets" in cli("history", "pricing").stdout
    assert "[masked:password]" in cli("search", "postgres").stdout
    assert not holders(home, token)
    assert not holders(home, secret)


async def test_both_sides_of_the_copilots_conversation_are_masked(ctx, home, tmp_path):
    create(ctx)
    chain_editing.new(ctx, "pricing", "site", "build", "A page", str(tmp_path))
    token = github_token()
    operation = {"op": "set_initialiser", "values": {"facts": [f"CI uses {token}"]}}
    card = json.dumps({"operations": [operation]})
    service = DossierService(ctx)
    with scripted(ctx, Say(f"I added {token}.\n```json\n{card}\n```")):
        turn = await copilot.ask(service, "pricing", "site", f"note that CI uses {token}")
    await service.close()
    assert "Masked 2 secrets" in turn.text
    facts = {"facts": ["CI uses [masked:github-token]"]}
    assert turn.operations == [Operation(op="set_initialiser", values=facts)]
    question, answer = copilot.conversation(ctx, "pricing", "site")
    assert question.text.startswith("note that CI uses [masked:github-token]")
    assert answer == turn
    assert not holders(home, token)
