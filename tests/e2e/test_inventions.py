"""Unattended repairs of a page that invents things, with the real client."""

import pytest

from dossier_core.service import chain_running as running
from tests.chains.test_inventions import HONEST, INVENTED, site, work  # noqa: F401
from tests.e2e.rig import Say, needs_client, text_of
from tests.e2e.test_chains import scripted
from tests.support import tree

pytestmark = [needs_client, pytest.mark.usefixtures("site")]


def test_an_unattended_step_is_told_each_invention_and_mends_them(ctx, cli, tmp_path):
    run_id = running.next_step(ctx, "pricing").data.run_id
    with scripted(ctx, Say(INVENTED), Say(HONEST), Say("VERDICT: PASS")) as api:
        assert cli.data("chain", "next", "pricing", run_id, "--auto")["state"] == "done"
    assert 'employer "Northwind"' in text_of(api.requests[1]["messages"][0]["content"])
    assert b"Northwind" not in tree(tmp_path / "work")["index.html"]
