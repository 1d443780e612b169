"""Following wikilinks in the app."""

import pytest

from dossier_core.model.leads import Scope
from dossier_core.service.people import privacy
from dossier_tui.screens import registry
from dossier_tui.screens.recall import RecallScreen
from tests.importing import run, write
from tests.support import create
from tests.tui.driver import running

FILLER = "".join(f"- Line {number}.\n" for number in range(60))
NOTES = {
    "Launch.md": "After [[Pricing#Risks|the risks]], [[Nowhere]] and [[Contact]].\n\n"
    "Not `[[Pricing]]`. See ![[terms.csv]].\n",
    "Pricing.md": f"## Findings\n{FILLER}\n## Risks\nChurn.\n",
    "acme/Contact.md": "Ann of Acme.\n",
    "globex/Contact.md": "Bo of Globex.\n",
    "terms.csv": "net,thirty\n",
}


@pytest.fixture(autouse=True)
def vault(ctx, tmp_path):
    run(ctx, write(tmp_path / "vault", NOTES))


async def open_topic(ui, slug):
    await ui.app.push_screen(RecallScreen(slug))
    await ui.settle()


async def test_keys_and_clicks_follow_links_and_say_what_is_missing_or_ambiguous(home):
    async with running(home) as ui:
        await open_topic(ui, "launch")
        await ui.sees("After the risks, Nowhere and Contact.", "Not [[Pricing]].")
        await ui.press("tab", "enter")
        await ui.sees("Churn.", "Mentioned in Launch")
        await ui.press("escape", "tab", "enter")
        await ui.sees('No topic is called "Nowhere".')
        await ui.press("tab", "enter")
        await ui.sees('Several topics are called "Contact"')
        await ui.press("enter")
        await ui.until(lambda: "of Acme." in ui.text or "of Globex." in ui.text)
        await ui.press("escape")
        await ui.click("terms.csv.")
        await ui.sees("net,thirty")


async def test_mentions_appear_at_once_open_and_are_hidden_if_private(ctx, home):
    async with running(home) as ui:
        await open_topic(ui, "pricing")
        create(ctx, "Reorg", "Ends [[Pricing]].\n")
        privacy.set_private(ctx, "reorg", True)
        await ui.sees("Reorg")
        await ui.press("ctrl+l")
        await ui.until(lambda: "Reorg" not in ui.text)
        await ui.press("less_than_sign")
        await ui.sees("Linked topics", "mentions it")
        assert "Reorg" not in ui.text
        await ui.press("enter")
        await ui.sees("After the risks")


async def test_a_click_on_the_mentions_lists_them(home):
    async with running(home) as ui:
        await open_topic(ui, "pricing")
        await ui.click("Launch")
        await ui.sees("Linked topics")


async def test_a_link_in_a_brief_is_followed(ctx, home):
    create(ctx, "Offer", "## Decisions\n- Mind [[Pricing#Risks|the risks]].\n")
    async with running(home, size=(80, 60)) as ui:
        await ui.app.push_screen(registry.BRIEF(Scope()))
        await ui.sees("Mind the risks.")
        await ui.click("the risks.")
        await ui.sees("Dossier › Pricing", "Churn.")
