"""Times a brief and the list of asks in a running app: `make bench ARGS=--meetings`."""

import asyncio
from datetime import date, timedelta

from tests.benchmarks import stores
from tests.benchmarks.terminal import Terminal
from tests.benchmarks.timing import awaited, report
from tests.support import Cli, http_agent

LEAD = "Maya Sample"
TOPICS_LED = 40
ONE_TOPIC_IN = 5  # has asks
CALLS = 20
OPEN_BRIEF = "\x0f"  # ctrl+o
ESCAPE = "\x1b"


def generate(home, size):
    """The first topics are the lead's. Of a topic's three asks, one is done."""
    stores.generate(home, size)
    today = date.today()
    for number in range(size):
        path = home / f"topic-{number}" / "dossier.md"
        text = path.read_text()
        lead = f"Lead {number % 40}"
        if number < TOPICS_LED:
            text = text.replace(lead, LEAD, 1)
            lead = LEAD
        if number % ONE_TOPIC_IN == 0:
            due = today + timedelta(days=number % 30)
            text += (
                "\n## Asks\n"
                f"- [ ] Send model {number} (from: {lead}; due: {due}; raised: {today})\n"
                f"- [ ] Approve plan {number} (to: {lead}; raised: {today})\n"
                f"- [x] Share notes {number} (from: {lead}; done: {today})\n"
            )
        path.write_text(text)


async def _calls(name, terminal, call):
    """The app's CPU time is a mean, since the kernel counts it in hundredths of a second."""
    report(f"{name}, first call", [await awaited(call())])
    before = terminal.cpu_seconds()
    samples = []
    for _ in range(CALLS):
        terminal.drain(0)
        samples.append(await awaited(call()))
    report(name, samples)
    report(f"{name}, app CPU", [(terminal.cpu_seconds() - before) * 1000 / CALLS])


def _screen(name, terminal):
    samples = []
    busy = 0
    for _ in range(CALLS):
        terminal.drain(0.3)
        before = terminal.cpu_seconds()
        samples.append(terminal.wait_for("1:1 with", OPEN_BRIEF))
        busy += terminal.cpu_seconds() - before
        terminal.wait_for("Priority", ESCAPE)
    report(name, samples)
    report(f"{name}, app CPU", [busy * 1000 / CALLS])


def _wait_until_idle(terminal):
    """The app builds its search index after it starts."""
    while True:
        before = terminal.cpu_seconds()
        terminal.drain(2)
        if terminal.cpu_seconds() - before < 0.15:
            return


async def measure(home):
    cli = Cli(home)
    cli("met", LEAD)
    with Terminal(cli.env) as terminal:
        terminal.wait_for("MCP :")
        async with http_agent(home) as agent:

            async def change(topics):
                for number in topics:
                    added = [{"heading": "Findings", "append": "- Found since the meeting."}]
                    await agent("save", id=f"topic-{number}", sections=added)
                    terminal.drain(0)  # an app whose output nobody reads comes to a halt
                await asyncio.to_thread(_wait_until_idle, terminal)

            await change(range(10))
            await _calls("Brief, 10 of 40 changed", terminal, lambda: agent("brief", lead=LEAD))
            await change(range(10, TOPICS_LED))
            await _calls("Brief, all 40 changed", terminal, lambda: agent("brief", lead=LEAD))
            await _calls("All asks", terminal, lambda: agent("ask", action="list"))
        terminal.wait_for(LEAD, "Maya")
        terminal.wait_for("Priority", "\r")
        _screen("Key to the brief on screen", terminal)
