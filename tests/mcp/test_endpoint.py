import json
import shutil
import stat
from contextlib import AsyncExitStack

import httpx2

from dossier_core.mcp import address
from tests.support import hosted, http_agent, soon, stdio_agent

PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def announced(home):
    return json.loads((home / ".run/endpoint.json").read_text())


async def test_the_endpoint_wants_the_token_and_its_own_host_and_origin(home):
    async with hosted(home), httpx2.AsyncClient(trust_env=False) as http:
        endpoint = announced(home)
        assert stat.S_IMODE((home / ".run/endpoint.json").stat().st_mode) == 0o600
        good = {
            "Authorization": f"Bearer {endpoint['token']}",
            "Accept": "application/json, text/event-stream",
        }
        cases = [
            good,
            {},
            good | {"Authorization": "Bearer x"},
            good | {"Origin": "http://localhost:1"},
            good | {"Host": "a.test"},
        ]
        codes = [
            (await http.post(endpoint["url"], json=PING, headers=headers)).status_code
            for headers in cases
        ]
        assert codes == [200, 401, 401, 403, 421]
    assert not (home / ".run/endpoint.json").exists()


async def test_the_url_and_token_outlast_restarts_and_a_stale_file(home, cli):
    printed = cli.data("mcp", "url")
    (home / ".run/endpoint.json").write_text(
        '{"url": "http://127.0.0.1:1/mcp", "token": "old", "pid": 99999999}'
    )
    for _ in range(2):
        async with hosted(home):
            assert (announced(home)["url"], announced(home)["token"]) == (
                printed["url"],
                printed["token"],
            )


async def test_a_taken_port_is_said_and_another_is_used(ctx, home):
    with address.listen(address.usual(ctx.store).port):
        async with hosted(home) as (states, _), http_agent(home) as agent:
            assert "is taken" in states[-1].notice and await agent("list") == []


async def test_a_second_app_waits_and_takes_over(home):
    async with AsyncExitStack() as first:
        await first.enter_async_context(hosted(home))
        async with hosted(home) as (states, _):
            assert "another window" in states[-1].label
            await first.aclose()
            await soon(lambda: states[-1].serving)
            async with http_agent(home) as agent:
                assert await agent("list") == []


async def test_a_store_copied_while_its_app_is_open_does_not_write_to_the_original(home, tmp_path):
    copy = tmp_path / "copy"
    async with hosted(home):
        shutil.copytree(home, copy)
        async with stdio_agent(copy) as agent:
            await agent("promote", name="Trial", distilled_state_markdown="Only a trial.")
    assert (copy / "trial").is_dir()
    assert not (home / "trial").exists()
