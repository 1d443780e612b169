import pytest

from dossier_core.chains.edits import Operation
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.notices import code_of
from dossier_core.service import (
    chain_editing,
    chain_running,
    conflicts,
    creating,
    linking,
    promoting,
    saving,
)
from dossier_core.service.material import Material
from dossier_core.store.archive import load
from tests.chains.test_runs import begin, drive, work  # noqa: F401
from tests.made_up_secrets import github_token, password, private_key
from tests.support import (
    append,
    body_of,
    conflict_from,
    create,
    opened,
    refused,
    save,
    state,
    stdio_agent,
)


@pytest.fixture
def agent(ctx):
    return ctx._replace(actor="agent", connection="one")


def holders(home, secret):
    paths = [path for path in home.rglob("*") if path.is_file()]
    return [path for path in paths if secret.encode() in path.read_bytes()]


def codes(result):
    return [code_of(warning) for warning in result.warnings]


def configure(home, text):
    with (home / "config.yaml").open("a") as file:
        file.write(text)


async def test_nothing_that_an_agent_saves_keeps_a_secret(ctx, home):
    create(ctx)
    token = github_token()
    async with stdio_agent(home) as agent:
        reply = await agent.reply(
            "save",
            id="pricing",
            sections=[{"heading": "Findings", "append": f"- CI uses {token}."}],
            frontmatter_updates={
                "next_action": f"Revoke {token}",
                "open_questions": [f"Who made {token}?"],
            },
        )
    assert reply["warnings"] == ["Masked 3 secrets (3 github-token) in this save."]
    assert reply["warning_codes"] == ["secret_masked"]
    assert "- CI uses [masked:github-token]." in body_of(ctx)
    assert not holders(home, token)


def test_a_linked_file_keeps_its_line_numbers_and_is_itself_untouched(ctx, agent, tmp_path):
    create(ctx)
    file = tmp_path / "deploy.txt"
    content = f"first\n{private_key()}\nlast\n"
    file.write_text(content)
    result = linking.link(agent, "pricing", Material(file=file))
    [artifact] = state(ctx).artifacts
    lines = load(artifact.path).text().splitlines()
    assert lines == ["first", "[masked:private-key]", *[""] * 8, "last"]
    assert len(lines) == content.count("\n")
    assert list(result.warnings) == [f"Masked 1 secret (1 private-key) in source {artifact.id}."]
    assert file.read_text() == content


def test_promoting_importing_and_questions_mask_every_part(agent, home, tmp_path):
    token = github_token()
    material = Material(text=f"Said {token}", title=f"About {token}")
    result = promoting.promote(agent, f"Leak {token}", f"# Leak\n{token}\n", material)
    assert codes(result) == ["secret_masked", "secret_masked"]
    assert token.lower()[4:14] not in result.data.slug
    saving.edit_questions(agent, result.data.slug, "add", [f"Is {token} live?"])
    source = NewArtifact("Page", "text", provenance={"url": f"https://a.test/?token={token}"})
    save(agent, result.data.slug, artifacts=[source])
    note = tmp_path / "note.md"
    note.write_text(f"# Note\n{token}\n")
    outcomes = [creating.import_files(agent, [note]).data[0].outcome for _ in range(2)]
    assert outcomes == ["imported", "already there"]
    assert not holders(home, token)


def test_a_refused_proposal_is_masked_in_its_conflict(ctx, agent, home):
    base = create(ctx).revision
    body = body_of(ctx)
    save(ctx, base=base, body=body.replace("Drafted.", "Sent."))
    token = github_token()
    with refused("concurrent_edit"):
        save(agent, base=base, body=body.replace("Drafted.", token))
    assert holders(home, "[masked:github-token]")
    assert not holders(home, token)


def test_a_person_is_warned_once_and_keeps_the_text(ctx):
    create(ctx)
    token = github_token()
    [warning] = append(ctx, f"- {token}").warnings
    assert warning.code == "secret_kept"
    assert "dossier redact" in warning
    assert token not in warning
    assert token in body_of(ctx)
    assert not save(ctx, base=state(ctx).revision, body=body_of(ctx) + "More.\n").warnings


def test_a_command_is_the_agents_inside_a_session(ctx, cli, home):
    create(ctx)
    mine, theirs = github_token(), github_token()
    link = ("link", "pricing", "--from-file", "-")
    assert "dossier redact" in cli(*link, stdin=mine).stderr
    assert "Masked 1 secret" in cli(*link, stdin=theirs, CLAUDE_CODE_SESSION_ID="s1").stderr
    assert holders(home, mine)
    assert not holders(home, theirs)


@pytest.mark.parametrize("afterwards", ["- CI now uses {token}", "- CI uses nothing"])
def test_resending_a_secret_that_a_person_kept_is_no_edit(ctx, agent, afterwards):
    create(ctx)
    token = github_token()
    base = append(ctx, f"- CI uses {token}").data.revision
    read = body_of(agent)
    line = afterwards.format(token=token)
    save(ctx, base=base, body=read.replace(f"- CI uses {token}", line))
    result = save(agent, base=base, body=read.replace("Drafted.", f"Sent {github_token()}."))
    assert body_of(ctx) == read.replace(f"- CI uses {token}", line).replace(
        "Drafted.", "Sent [masked:github-token]."
    )
    assert codes(result) == ["merged_with_changes", "secret_masked"]


def test_settings_add_patterns_and_turn_it_off(ctx, home):
    create(ctx)
    configure(home, "secret_patterns:\n  - 'PIN (?P<secret>\\d{4})'\n")
    append(opened(home, actor="agent"), "- PIN 4711 opens it")
    assert "- PIN [masked:custom] opens it" in body_of(ctx)
    configure(home, "mask_secrets: Off\n")
    token = github_token()
    assert not append(opened(home, actor="agent"), f"- {token}").warnings
    assert token in body_of(ctx)


@pytest.mark.parametrize(
    ("setting", "saying"),
    [
        ("secret_patterns: ['(a']", "is not a regular expression"),
        ("secret_patterns: ['a*']", "matches empty text"),
        ("secret_patterns: ['(a+)+b']", "repeats a group"),
        ("secret_patterns: ['a.*b.*c.*d.*e']", "can take very long"),
        ("secret_patterns: {a: b}", "must be a list"),
        ("mask_secrets: perhaps", "must be true or false"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(ctx, home, cli, setting, saying):
    configure(home, setting + "\n")
    error = cli("ls", code=1).stderr
    assert saying in error
    assert "config.yaml, line" in error


def files(content):
    return f"--- FILE: settings.py ---\n{content}"


def test_a_chain_masks_its_outputs_and_leaves_a_files_own_secrets_in_place(agent, home, work):  # noqa: F811
    secret, token = password(), github_token()
    present = f'DB_PASSWORD = "{secret}"\nKEY = """{private_key()}"""\nDEBUG = True\n'
    (work / "settings.py").write_text(present)
    wanted = present.replace("True", "False")
    begin(agent, work)
    drive(agent, until="evaluate", investigate=f"FACT: CI uses {token}", create=files(wanted))
    chain_running.note_interruption(agent, "pricing", "", "evaluate", f"It printed {token}")
    result = chain_running.submit(agent, "pricing", "", "evaluate", f"{token}\nVERDICT: PASS")
    assert result.data.state == "done"
    assert codes(result) == ["secret_masked", "secret_masked"]
    assert (work / "settings.py").read_text() == wanted
    assert not holders(home, secret)
    assert not holders(home, token)


@pytest.mark.parametrize("line", ['DB_PASSWORD = "{}"', 'API_SECRET = "{}{}"', "[masked:token]"])
def test_a_file_that_a_mask_would_change_is_refused(agent, work, line):  # noqa: F811
    (work / "settings.py").write_text(f'DB_PASSWORD = "{password()}"\n')
    begin(agent, work)
    drive(agent, until="create")
    content = "import os\n" + line.format(password(), password()) + "\n"
    with refused("invalid_input", 'Line 2 of "settings.py" holds a secret'):
        chain_running.submit(agent, "pricing", "", "create", files(content))
    assert drive(agent).state == "done"


def test_an_agents_settled_text_and_chain_definitions_are_masked(ctx, agent, home, tmp_path):
    kept, token = github_token(), github_token()
    base = create(ctx).revision
    body = body_of(ctx)
    save(ctx, base=base, body=body.replace("Drafted.", kept))
    conflict = conflict_from(agent, base=base, body=body.replace("Drafted.", "Sent."))
    settled = conflicts.Resolution(body=body.replace("Drafted.", f"{kept} {token}"))
    assert codes(conflicts.resolve(agent, "pricing", conflict, settled)) == ["secret_masked"]
    assert f"{kept} [masked:github-token]" in body_of(ctx)
    made = chain_editing.new(agent, "pricing", "site", "build", f"Use {token}", str(tmp_path))
    facts = Operation(op="set_initialiser", values={"facts": [token]})
    edited = chain_editing.edit(agent, "pricing", "site", [facts])
    assert codes(made) == codes(edited) == ["secret_masked"]
    chain_running.start(agent, "pricing")
    assert not holders(home, token)
