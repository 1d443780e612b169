import hashlib
import itertools
import json
import lzma
import os
import pty
import select
import shutil
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import yaml

from dossier_core.chains.storage import Chains
from dossier_core.mcp import remainders
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.ids import revision_of
from dossier_core.service import (
    board,
    chain_editing,
    chain_running,
    conflicts,
    context_files,
    doctor,
    drafts,
    history,
    meeting,
    redacting,
)
from dossier_core.service.people import capturing, persons
from dossier_core.service.searching import search
from dossier_core.store import files, locks, meetings, packs, shares
from dossier_core.store.artifact_file import load
from tests.chains.test_runs import FILES, drive
from tests.support import (
    BODY,
    DATA,
    DOSSIER,
    POSTGRES,
    append,
    body_of,
    conflict_from,
    create,
    eventually,
    opened,
    refused,
    save,
    state,
    tree,
)
from tests.survival.faults import BUG, DONE, run_with_fault

PATIENCE = 60  # seconds
SECRET = "Zq7" + "xWv9Kp2Lm4Rt"  # no detector knows it, so it is stored as it is
TOKEN = "ghp_" + hashlib.sha256(b"sample").hexdigest()[:18] + "Zq7xWv9Kp2Lm4RtB8n"


def redact(ctx, *texts):
    return redacting.redact(ctx, [redacting.checked(text) for text in texts])


def holding(ctx, text=SECRET):
    """The files of the store and its cache with the text in them or their name, in any case."""
    wanted = text.lower().encode()
    found = []
    for path in (*ctx.store.home.rglob("*"), *ctx.store.cache.rglob("*")):
        content = path.read_bytes() if path.is_file() else b""
        if path.name.endswith(".xz"):
            content = lzma.decompress(content)
        if wanted in content.lower() or wanted in os.fsencode(path.name).lower():
            found.append(path)
    return found


def faults(ctx):
    harmless = ("open_conflict", "uncited_decision", "uncited_finding", "no_origin")
    return [finding for finding in doctor.examine(ctx) if finding.check not in harmless]


def events(ctx, ref="pricing"):
    return history.timeline(ctx, ref, limit=1000).data


def leak(ctx):
    """A small store that has the text in a name, a source, a conflict and a meeting."""
    source = NewArtifact("Log", f"one\nkey {SECRET}\nthree\n", ref="log")
    body = BODY.replace("- One.", f"- Uses {SECRET} [src:@log#L3-L3]")
    first = create(ctx, body=body, artifacts=[source], lead="Ana", next_action=f"Drop {SECRET}")
    create(ctx, f"Rotate {SECRET}")
    text = body_of(ctx)
    save(ctx, base=first.revision, body=text.replace("Drafted.", "Ours."))
    meeting.mark_met(ctx, "Ana")
    return conflict_from(ctx, base=first.revision, body=text.replace("Drafted.", f"{SECRET}!"))


def test_a_text_goes_from_everywhere_and_all_still_works(ctx, home):
    conflict_id = leak(ctx)
    for number in range(112):
        append(ctx, f"- {number}")
    meeting.mark_met(ctx, "Ana")
    drafts.start_draft(ctx, f"rotate-{SECRET.lower()}")
    remainders.keep(ctx.store, f"cut {SECRET}")
    context_files.refresh(ctx)
    later = ctx.store.place("_personal/inbox") / "note.md"
    later.write_text(SECRET)
    assert search(ctx, SECRET).data
    (ctx.store.cache / "dossier.log").write_text(f"failed on {SECRET} in old-{SECRET.lower()}\n")
    [pack] = (home / "pricing/history").glob("*.xz")
    assert pack in holding(ctx)
    before = events(ctx)
    untouched = tree(home)

    shown = redacting.preview(ctx, [redacting.checked(SECRET)]).data
    assert tree(home) == untouched and SECRET.lower() not in repr(shown).lower()
    assert ("rotate-redacted", "name", ()) in shown.places
    assert redact(ctx, SECRET).data.places == shown.places

    assert holding(ctx) == [] and faults(ctx) == []
    assert not search(ctx, SECRET).data and search(ctx, "undercharge").data
    assert state(ctx, "rotate-redacted").frontmatter.name == "Rotate REDACTED"
    assert len(events(ctx)) == len(before)
    folder = ctx.store.locate("pricing")
    for entry in folder.audit.entries():
        for revision in (entry.after_revision, *entry.parents):
            assert revision_of(folder.version(revision).content) == revision
    assert len(packs.names(pack)) == 100
    stored = load(state(ctx).artifacts[0].path)
    assert stored.text() == "one\nkey REDACTED\nthree\n" and stored.line_count == 3
    assert stored.sha256 == hashlib.sha256(stored.text().encode()).hexdigest()
    row = ctx.store.catalog.rows_of([folder.name])[folder.name]
    met = meetings.latest(ctx.store)["ana"]
    assert (met.revisions[row.id], met.digests[row.id]) == (row.revision, row.digest)
    conflict = folder.conflicts.read(conflict_id)
    assert revision_of(conflict.base_text.encode()) == conflict.base_revision
    conflicts.resolve(ctx, "pricing", conflict_id, conflicts.Resolution(keep="proposed"))
    assert "REDACTED!" in body_of(ctx) and "- 111" in body_of(ctx)
    history.restore(ctx, "pricing", folder.audit.entries()[0].after_revision)
    assert holding(ctx) == []


def test_a_save_on_a_revision_from_before_merges_and_brings_nothing_back(ctx, home):
    create(ctx, body=BODY.replace("One.", SECRET))
    agent = opened(home, actor="agent")._replace(session_id="sample")
    read = state(agent)
    append(ctx, "Meanwhile.", "Situation")
    redact(ctx, SECRET)
    body = read.distilled_state.replace(SECRET, "REDACTED").replace("Drafted.", "Sent.")
    save(agent, base=read.revision, body=body)
    assert "Sent." in body_of(ctx) and "Meanwhile." in body_of(ctx)
    assert holding(ctx) == []


@pytest.mark.parametrize(
    "text",
    ['pa"ss\\wörd: #1 😀 Kp2Lm4Rt', "it's a long: phrase " * 9 + "Kp2Lm4Rt", "Kp2Lm4Rt\\"],
)
def test_escaped_and_folded_forms_go_and_their_files_still_parse(ctx, home, text):
    create(ctx, next_action=f"a {text} b")
    values = {"note": f"a {text} b", "other": ["x"]}
    folder = ctx.store.place("_personal/people")
    for number, style in enumerate([None, '"', "'", ">", "|"]):
        (folder / f"{number}.yaml").write_text(yaml.dump(values, default_style=style, width=30))
    (folder / "ascii.json").write_text(json.dumps(values, indent=1))
    (folder / "plain.json").write_text(json.dumps(values, ensure_ascii=False))
    (folder / "twice.txt").write_text(json.dumps(json.dumps(f"a {text} b")))
    redact(ctx, text)
    for path in (*folder.glob("*.yaml"), *folder.glob("*.json")):
        assert yaml.safe_load(path.read_text()) == {"note": "a REDACTED b", "other": ["x"]}
    assert state(ctx).frontmatter.next_action == "a REDACTED b"
    assert holding(ctx, "Kp2Lm4Rt") == []


def test_several_lines_keep_their_numbers_whatever_their_ends(ctx, home):
    create(ctx)
    (home / "pricing/artifacts").mkdir()
    dropped = home / f"pricing/artifacts/{SECRET} second.txt"
    dropped.write_bytes(f"top\r\n{SECRET}\r\n  second\r\nend\r\n".encode())
    append(ctx, f"- Cited [src:{state(ctx).artifacts[0].id}#L4-L4]")
    redact(ctx, f"{SECRET}\nsecond\n")
    [artifact] = state(ctx).artifacts
    assert artifact.path.read_bytes() == b"top\r\nREDACTED\r\nREDACTED\r\nend\r\n"
    assert artifact.id in body_of(ctx) and faults(ctx) == [] and holding(ctx) == []


def test_a_copy_that_was_cut_short_goes_too(ctx):
    long = SECRET * 3
    create(ctx, "A name that takes up most of the room that any slug may have " + long)
    create(ctx, body=f"Began {long[:20]}… and went on.\n")
    redact(ctx, long)
    assert holding(ctx) == [] and faults(ctx) == []


@pytest.mark.parametrize(
    "text", ["short", "a b c d e", "last_touched_at", "status: active", "artifacts", "REDACTED-x"]
)
def test_what_is_too_short_or_is_structure_is_refused(ctx, home, text):
    leak(ctx)
    before = tree(home)
    with refused("invalid_input"):
        redact(ctx, text)
    with refused("invalid_input", "structure"):
        redact(ctx, state(ctx).frontmatter.id)
    assert tree(home) == before


def test_a_chain_goes_on_with_its_redacted_output(ctx, tmp_path):
    create(ctx)
    (tmp_path / "work").mkdir()
    chain_editing.new(ctx, "pricing", "site", "build", f"Use {SECRET}", str(tmp_path / "work"))
    run_id = chain_running.start(ctx, "pricing").data.run_id
    answers = {"create": FILES.replace("New", SECRET), "plan": SECRET}
    while drive(ctx, until="evaluate", **answers).state == "review":
        chain_running.review(ctx, "pricing", run_id, "approve")
    assert holding(ctx)
    redact(ctx, SECRET)
    while drive(ctx).state == "review":
        chain_running.review(ctx, "pricing", run_id, "approve")
    assert Chains(ctx.store.locate("pricing")).run(run_id).state == "done"
    assert (tmp_path / "work/index.html").read_text() == "<h1>REDACTED</h1>\n"
    assert holding(ctx) == []


def test_lines_whose_id_is_their_hash_are_still_followed(go, home):
    early = {"ts": "2026-12-25T11:00:00Z", "event": "save", "message": f"set {SECRET}"}
    with (home / POSTGRES / "audit.log").open("a") as log:
        log.write(json.dumps(early) + "\n")
    append(go, "- Later.", ref=POSTGRES)
    audit = go.store.locate(POSTGRES).audit
    before = audit.entries()
    redact(go, SECRET, "logical replication")
    after = audit.entries()
    assert [entry.event for entry in after] == [entry.event for entry in before]
    [changed] = [entry.id for entry in after if entry.message == "set REDACTED"]
    followed = {earlier for entry in after for earlier in entry.follows}
    assert changed in followed and followed <= {entry.id for entry in after}
    assert holding(go) == [] and holding(go, "logical replication") == []


@pytest.mark.parametrize("released", ["store-v2", "store-v3"])
def test_two_copies_end_with_the_same_files(tmp_path, released):
    shutil.copytree(DATA / released, tmp_path / "one")
    one = opened(tmp_path / "one")
    leak(one)
    shutil.copytree(tmp_path / "one", tmp_path / "other", copy_function=shutil.copy)
    other = opened(tmp_path / "other")
    counts = {row.slug: len(events(one, row.slug)) for row in board.board(one).rows}
    redact(one, SECRET, "Situation")
    redact(other, "Situation", SECRET)
    assert tree(tmp_path / "one") == tree(tmp_path / "other")
    assert sorted(counts.values()) == sorted(
        len(events(one, row.slug)) for row in board.board(one).rows
    )


def _redact_at(home):
    redact(opened(home), SECRET)


@pytest.mark.parametrize("fault", ["death", "full disk"])
def test_interrupted_it_completes_when_run_again(ctx, home, tmp_path, fault):
    leak(ctx)
    held = {path.relative_to(home).name for path in holding(ctx) if path.is_relative_to(home)}
    shutil.copytree(home, tmp_path / "whole")
    _redact_at(tmp_path / "whole")
    expected = tree(tmp_path / "whole")
    # Each of the few hundred operations when the tests are long, and else a spread of them.
    step = 1 if os.environ.get("DOSSIER_LONG_TESTS") else 11
    for nth in itertools.count(len(fault), step):
        copy = shutil.copytree(home, tmp_path / str(nth))
        outcome = run_with_fault(partial(_redact_at, copy), fault, nth)
        assert outcome != BUG
        again = opened(copy)
        assert {path.name for path in holding(again)} <= held | {"catalog-3"}
        redact(again, SECRET)
        lasting = {name: content for name, content in tree(copy).items() if ".tmp-" not in name}
        assert lasting == expected and holding(again) == [], nth
        again.store.catalog.close()
        if outcome == DONE:
            break
    assert nth > 50


def test_saves_made_meanwhile_are_all_kept(ctx, home):
    leak(ctx)
    writer = opened(home)
    with ThreadPoolExecutor(1) as pool:
        saves = pool.map(lambda number: append(writer, f"- Line {number}."), range(30))
        redact(ctx, SECRET)
        list(saves)
    assert all(f"- Line {number}." in body_of(ctx) for number in range(30))
    assert not [event for event in events(ctx) if event.actor == "hand edit"]
    assert [path for path in holding(ctx) if path.is_relative_to(home)] == []


@pytest.mark.parametrize("place", [{"person": "Ann"}, {}], ids=["page", "inbox"])
def test_no_change_slips_into_a_file_just_before_it_is_replaced(ctx, home, monkeypatch, place):
    persons.add_person(ctx, "Ann")
    captured = capturing.capture(ctx, f"Ask about {SECRET}", **place).data
    write = partial(capturing.take_back, opened(home), captured)
    assert_it_must_wait(ctx, monkeypatch, write)


def test_no_share_slips_into_its_log_just_before_it_is_replaced(ctx, home, monkeypatch):
    team = f"Ask about {SECRET}"
    share = shares.Share(event=shares.SHARED, topic_id="topic", team_id="team", team=team)
    shares.add(home, share, ctx.store.now())
    stop = partial(shares.add, home, share.stopped(), ctx.store.now())
    assert_it_must_wait(ctx, monkeypatch, stop)


def assert_it_must_wait(ctx, monkeypatch, write):
    """Tries `write` in the moment before a redaction replaces the file."""
    publish = files.publish
    attempts = []

    def publish_after_a_write(temp, target, **options):
        if not attempts and b"Ask about REDACTED" in temp.read_bytes():
            with ThreadPoolExecutor(1) as pool:
                attempts.append(pool.submit(write))
        publish(temp, target, **options)

    monkeypatch.setattr(locks, "PATIENCE", 0)
    monkeypatch.setattr(files, "publish", publish_after_a_write)
    redact(ctx, SECRET)
    with refused("store_busy"):
        attempts[0].result()


def test_doctor_finds_stored_secrets_and_found_removes_them(ctx, cli, home):
    create(ctx)
    url = "postgres://app:" + "postgres@db.test/app"
    append(ctx, f"- We run postgres at {url} with {TOKEN}")
    report = cli("doctor").stdout
    assert "2 secrets" in report and "redact --found" in report and TOKEN not in report
    done = cli("redact", "--found", "-y")
    assert "pricing/dossier.md" in done.stderr and TOKEN not in done.stdout + done.stderr
    assert "We run postgres at postgres://app:REDACTED@db.test/app with REDACTED" in body_of(ctx)
    assert holding(ctx, TOKEN) == [] and faults(ctx) == []
    assert "No secrets" in cli("redact", "--found").stdout


def test_the_command_takes_no_argument_and_changes_nothing_unasked(ctx, cli, home):
    leak(ctx)
    before = tree(home)
    assert SECRET not in cli("redact", SECRET, code=1).stderr
    shown = cli.data("redact", "--dry-run", stdin=f"{SECRET}\r\n")
    assert not shown["applied"] and SECRET.lower() not in json.dumps(shown).lower()
    options = {"env": cli.env, "capture_output": True, "text": True, "start_new_session": True}
    unasked = subprocess.run([DOSSIER, "redact"], input=SECRET, **options)
    assert unasked.returncode == 1 and "pass -y" in unasked.stderr
    assert tree(home) == before
    assert cli.data("redact", "-y", stdin=SECRET)["places"] == shown["places"]
    assert holding(ctx) == []


def read_until(terminal, text):
    shown = b""
    while text.encode() not in shown:
        readable, _, _ = select.select([terminal], [], [], PATIENCE)
        assert readable, shown
        shown += os.read(terminal, 4096)
    return shown


def echoes(terminal):
    _input, _output, _control, local_modes, *_ = termios.tcgetattr(terminal)
    return bool(local_modes & termios.ECHO)


@pytest.mark.parametrize("answer", ["y", "n"])
def test_at_a_terminal_the_text_is_hidden_and_it_asks(ctx, cli, answer):
    leak(ctx)
    ours, theirs = pty.openpty()
    take_terminal = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    python = DOSSIER.removesuffix("dossier") + "python"
    command = [python, "-c", take_terminal, DOSSIER, "redact"]
    process = subprocess.Popen(command, stdin=theirs, env=cli.env)
    os.close(theirs)
    try:
        shown = read_until(ours, "(hidden)")
        # Turning the echo off comes after the prompt, and discards what was typed before it.
        eventually(lambda: not echoes(ours))
        os.write(ours, f"{SECRET}\n".encode())
        shown += read_until(ours, "[y/N]")
        os.write(ours, f"{answer}\n".encode())
        process.wait(PATIENCE)
    finally:
        process.kill()
        os.close(ours)
    assert b"pricing/dossier.md" in shown and SECRET.encode() not in shown
    assert bool(holding(ctx)) == (answer == "n")
