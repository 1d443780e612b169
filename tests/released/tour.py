"""Runs every `--json` command and every tool on a sample store, and prints their replies.

A field is held only if a reply here shows it, so the steps see to it that lists have items.
`interface.sample_replies` starts this with a scratch home, since `init` writes there.
"""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from click.testing import CliRunner

from dossier_tui.cli.root import root
from tests.support import DATA, DOSSIER, stdio_agent

PRICING = "usage-based-pricing"
PLANNED = "webhook-retries"
QUEUE = "queue-migration-to-kafka"
QUEUE_CONFLICT = "conf_01mapnaz3zrbpyymaa2y6j9jw1"
SOURCE = "art_01mapnayx3ydkhtk5wv5h6qeqy"
LEAD = "Sample Lead"
PERSON = "Sample Analyst"
BODY = "# Sample\n\n## Situation\nSeats undercharge.\n\n## Findings\n- One.\n"
CONTRACT = "- **Objective:** Price the seats.\n- **Success Criteria:** A table."
PLAN = DATA / "store-v2/webhook-retries/plan/features/webhook-retries"
TWO_CURRENT_STEPS = "# Execution Plan\n\n- [>] One\n- [>] Two\n"
PROMPTS = ("run", "generate", "spec", "design", "tasks", "start", "continue", "drift")
ANSWERS = {
    "investigate": "FACT: Founded in 2019 | source: cv.md | confidence: high\nGAP: Prices",
    "create": "--- FILE: index.html ---\n<h1>New</h1>\n",
    "evaluate": "VERDICT: PASS",
}

replies = []


def answer_to(step):
    return ANSWERS.get(step["type"], "A page.")


def sample_store(name):
    """A new copy of the sample store, and a repository to work in."""
    home = Path.home() / name
    shutil.copytree(DATA / "store-v2", home)
    work = Path.home() / f"{name}-work"
    subprocess.run(["git", "init", "--quiet", str(work)], check=True)
    os.chdir(work)
    return home


def write_plan():
    shutil.copytree(PLAN, ".handoff/features/sample", dirs_exist_ok=True)
    Path(".handoff/features/sample/SPEC.md").write_text("# Spec\n\nRetry each failed webhook.\n")


def run(command, arguments="", *, case="", text="", typed="", fails=False):
    """Keep a reply. `case` tells one command's shapes apart;

    `text` goes to `--from-file`, and `typed` to standard input.
    """
    words = [*command.split(), *shlex.split(arguments), "--json"]
    if text:
        given = Path.home() / "given.md"
        given.write_text(text)
        words += ["--from-file", str(given)]
    done = CliRunner().invoke(root, words, input=typed, catch_exceptions=False)
    assert done.exit_code == int(fails), (words, done.output)
    reply = json.loads(done.stdout)
    replies.append((f"dossier {command} {case}".strip(), reply))
    return reply


def read_topics():
    for command in ("version", "ls", "conflicts", "mcp url", "context refresh"):
        run(command)
    for command in ("show", "recall", "path", "history", "diff", "switch"):
        run(command, PRICING)
    for slug in (PLANNED, QUEUE):
        run("show", slug)
        run("recall", slug)
    run("active")
    run("search", "pricing")
    run("artifact", PRICING, case="(list)")
    run("artifact", f"{PRICING} {SOURCE}")
    run("show", "nothing-like-it", case="(unknown)", fails=True)
    run("conflicts", f"{QUEUE} {QUEUE_CONFLICT}", case="(one)")


def change_topics():
    first = run("promote", f"Sample --distilled '{BODY}' --force")["data"]["revision"]
    run("promote", f"Sample --distilled '{BODY}'", case="(duplicate)", fails=True)
    save = f"sample --base {first}"
    run("save", save, text=BODY.replace("One", "Two"))
    run("save", save, text=BODY.replace("One", "Three"), case="(conflict)", fails=True)
    run("restore", f"sample {first}")
    run("link", "sample --title Call", text="They agreed.")
    run("link", text=BODY, case="(no dossier)", fails=True)
    run("save", "sample --append Delegation", text=CONTRACT)
    run("delegate", "sample")
    run("lead", f"sample '{LEAD}'")
    run("next", "sample Decide")
    run("rename", "sample Example")
    run("questions", "sample add Why?")
    run("priority", "sample --importance high")
    run("status", "sample blocked")
    run("resolve", f"{QUEUE} {QUEUE_CONFLICT} --keep both")
    run("merge", f"invoice-pdf-redesign {PRICING}", case="(conflict)", fails=True)
    run("merge", "onboarding-email-rewrite backup-restore-drill --keep both")
    Path("notes").mkdir()
    Path("notes/garden.md").write_text("# Garden\n\nPlant the tulips.\n")
    run("import", "notes")


def triage():
    run("promote", "Shed --force")
    run("tag", "garden --add outdoors")
    run("tag", "garden shed nothing-like-it --add spring", case="(several)", fails=True)
    run("snooze", "garden +2w")
    run("snooze", "garden off")
    run("archive", "shed nothing-like-it", case="(several)", fails=True)


def meet():
    """The lead gets a topic for each part of a brief, all made now so that none ages."""
    for name in ("Quiet", "Moving", "Finished"):
        run("promote", f"{name} --distilled '{BODY}' --lead '{LEAD}' --force")
    run("met", f"'{LEAD}'")
    for slug in ("sample", "moving", "finished"):
        run("save", f"{slug} --append Findings", text="- More.")
        run("next", f"{slug} Report")
    run("archive", "finished")
    run("brief", f"--lead '{LEAD}'")
    run("rename-lead", f"'{LEAD}' 'Sample Colleague'")


def keep_promises():
    run("person add", f"'{PERSON}'")
    asked = run("ask add", f"Forecast --from '{PERSON}' --topic sample --due 2027-01-08 --unraised")
    ask_id = asked["data"]["id"]
    run("ask raise", ask_id)
    run("ask promise", f"{ask_id} 2027-01-09")
    for change in ("done", "reopen", "drop", "reopen"):
        run(f"ask {change}", ask_id)
    run("ask add", f"Budget --to '{PERSON}'")
    run("note", f"Holidays --person '{PERSON}'")
    for command in ("ask ls", "person ls", "today", "digest"):
        run(command)
    run("person show", f"'{PERSON}'")


def take_notes():
    run("note", "'Seats undercharge'")
    item = run("inbox ls")["data"][0]["id"]
    run("inbox drop", item)
    run("inbox restore", item)
    run("inbox file", f"{item} --topic sample")
    run("note", "Salary --topic sample --private")
    run("inbox private-notes")
    run("export", PRICING)
    run("private", "garden on")


def follow_plan():
    run("plan init", "sample")
    Path(".handoff/features/sample/STATE.md").write_text(TWO_CURRENT_STEPS)
    run("plan validate", case="(invalid)", fails=True)
    write_plan()
    for command in ("list", "status", "next", "validate", "ignore", "export", *PROMPTS):
        run(f"plan {command}")
    run("plan prompt", "spec")
    run("plan switch", "sample")
    run("plan attach", "sample")
    run("plan done", "--files a.py --commands pytest --result passed")
    run("plan archive", "sample")


def run_chain():
    run("chain new", "sample site --template portfolio --goal Page --workspace . --gap Cost")
    run("chain validate", "sample site")
    run("chain show", "sample site")
    run_id = run("chain run", "sample site")["data"]["run_id"]
    this_run = f"sample {run_id}"
    run("chain stop", this_run)
    run("chain retry", this_run)
    step = run("chain next", this_run)["data"]
    while step["state"] in ("step", "review"):
        if step["state"] == "review":
            step = run("chain review", f"{this_run} approve")["data"]
        else:
            arguments = f"{this_run} {step['node']}"
            step = run("chain submit", arguments, text=answer_to(step))["data"]
    run("chain materialize", f"{this_run} --dry-run")
    run("chain show", this_run, case="(run)")
    run("chain list", "sample")


def coach_the_copilot():
    run("chain remember", "sample 'Prefer short pages'")
    run("chain remember", "sample 'Launch in spring' --goal")
    run("chain known", "sample")
    run("chain forget", "sample 'short pages'")
    run("chain repair", "sample site --goal 'Two pages' --dry-run")


def empty_remote(name):
    remote = Path.home() / f"{name}.git"
    subprocess.run(["git", "init", "--quiet", "--bare", str(remote)], check=True)
    return shlex.quote(str(remote))


def sync_and_redact():
    run("sync connect", empty_remote("own"))
    run("sync connect", f"{empty_remote('team')} --team Growth")
    run("share", f"{PRICING} Growth --yes")
    run("sync")
    run("sync status")
    run("share", f"{PRICING} --stop", case="(stop)")
    run("sync disconnect", "Growth")
    run("sync disconnect")
    run("redact", "--dry-run", typed="Plant the tulips")
    run("redact", "--yes", typed="Plant the tulips")


def set_up(home):
    installed = Path.home() / ".local/bin/dossier"
    installed.parent.mkdir(parents=True, exist_ok=True)
    installed.symlink_to(DOSSIER)  # or `install` would copy the whole environment
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text("{}")
    run("install")
    run("init", "--yes --offline")
    run("uninstall", "--yes")
    (home / "quiet/dossier.md").write_text("---\n: [\n")
    run("doctor", fails=True)


def tour_commands():
    home = sample_store("commands")
    os.environ["DOSSIER_HOME"] = str(home)
    read_topics()
    change_topics()
    triage()
    meet()
    keep_promises()
    take_notes()
    follow_plan()
    run_chain()
    coach_the_copilot()
    sync_and_redact()
    set_up(home)


class Tools:
    def __init__(self, agent):
        self.agent = agent

    async def __call__(self, tool, /, *, case="", fails=False, **arguments):
        reply = await self.agent.reply(tool, **arguments)
        assert reply["ok"] != fails, (tool, reply)
        words = [f"dossier_{tool}", arguments.get("action"), case]
        replies.append((" ".join(filter(None, words)), reply))
        return reply.get("data")


async def call_readers(call):
    await call("session", session_id="sample-session", id=PRICING)
    await call("session", session_id="another-session", case="(unbound)")
    await call("list")
    for slug in (PRICING, PLANNED, QUEUE):
        await call("recall", id=slug)
    await call("recall", id="nothing-like-it", case="(unknown)", fails=True)
    await call("search", query="pricing")
    await call("artifact", id=PRICING, artifact_id=SOURCE)
    await call("history", id=PRICING, action="timeline")
    await call("history", id=PRICING, action="diff")
    await call("changes", id=PRICING, action="timeline")
    await call("changes", id=PRICING, action="diff")
    await call("conflict")
    await call("conflict", id=QUEUE, conflict_id=QUEUE_CONFLICT, case="(one)")


async def call_writers(call):
    new = {"name": "Sample", "distilled_state_markdown": BODY, "lead": LEAD}
    first = (await call("promote", **new, force=True))["revision"]
    await call("promote", **new, case="(duplicate)", fails=True)
    base = {"id": "sample", "base_revision": first}
    await call("save", **base, distilled_state_markdown=BODY.replace("One", "Two"))
    clashing = BODY.replace("One", "Three")
    await call("save", **base, distilled_state_markdown=clashing, case="(conflict)", fails=True)
    await call("history", id="sample", action="restore", revision=first)
    await call("update", id="sample", status="blocked", open_questions=["Why?"])
    await call("update", id="sample", add_tags=["spring"])
    await call("snooze", id="sample", until="+2w")
    await call("snooze", id="sample", until="off")
    await call("link", id="sample", session_content="They agreed.", title="Call")
    await call("link", session_content=BODY, case="(no dossier)", fails=True)
    await call("save", id="sample", sections=[{"heading": "Delegation", "append": CONTRACT}])
    await call("delegate", id="sample")
    await call("brief", lead=LEAD)
    await call("conflict", id=QUEUE, conflict_id=QUEUE_CONFLICT, resolution="both", case="(settle)")
    pair = {"source_id": "invoice-pdf-redesign", "target_id": PRICING}
    await call("merge", **pair, case="(conflict)", fails=True)
    await call("merge", **pair, resolved_conflicts="both")


async def call_about_people(call):
    asked = await call("ask", action="add", text="Forecast", to=LEAD, topic="sample")
    await call("ask", action="list")
    await call("ask", action="done", id=asked["id"])
    await call("note", text="Holidays", person=LEAD)


async def call_plan(call):
    await call("plan", action="init", name="sample")
    write_plan()
    for action in ("status", "list", "validate", "prompt"):
        await call("plan", action=action)
    await call("plan", action="switch", name="sample")
    await call("plan", action="attach", id="sample")
    await call("plan", action="done", files=["a.py"], commands=["pytest"], result="passed")


async def call_chain(call):
    await call("chain_new", id="sample", chain="site", goal="Page", workspace=".", gaps=["Cost"])
    context = {"op": "add_context", "node": "design", "values": {"text": "One column."}}
    await call("chain_edit", id="sample", operations=[context])
    removal = {"op": "remove", "node": "initialiser"}
    await call("chain_edit", id="sample", operations=[removal], case="(invalid)", fails=True)
    for action in ("start", "stop", "retry", "next"):
        step = await call("chain_run", id="sample", action=action)
    while step["state"] == "step":
        answer = {"node": step["node"], "output": answer_to(step)}
        step = await call("chain_run", id="sample", action="submit", **answer)
    await call("chain_run", id="sample", action="materialize", dry_run=True)
    for action in ("list", "show", "last_run"):
        await call("chain_inspect", id="sample", action=action)
    await call("chain_inspect", id="sample", action="known", about="Founded")


async def call_for_more(call):
    long_list = "\n".join(f"- Finding number {number}." for number in range(4000))
    await call("save", id="sample", sections=[{"heading": "Findings", "append": long_list}])
    cut = await call.agent.reply("history", id="sample", action="diff")
    rest = re.search(r"rest_\w+", cut["next_actions"][0])[0]
    await call("more", rest=rest)


async def tour_tools():
    home = sample_store("tools")
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH")}
    async with stdio_agent(home, cwd=Path.cwd(), **inherited) as agent:
        call = Tools(agent)
        await call_readers(call)
        await call_writers(call)
        await call_about_people(call)
        await call_plan(call)
        await call_chain(call)
        await call_for_more(call)


if __name__ == "__main__":
    tour_commands()
    asyncio.run(tour_tools())
    print(json.dumps(replies))
