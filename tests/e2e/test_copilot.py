"""The copilot's cards in the app, with the real client."""

from dossier_core.service import chain_reports
from tests.chains.test_cards import block
from tests.chains.test_runs import ANSWERS, FACTS, WRITTEN
from tests.e2e.rig import Say, needs_client, text_of
from tests.e2e.test_chains import scripted
from tests.support import create, tree
from tests.tui.driver import running

pytestmark = needs_client


async def test_one_sentence_becomes_a_portfolio_on_disk_through_the_persons_review(
    ctx, home, tmp_path
):
    create(ctx)
    work = tmp_path / "site"
    sentence = f"Make me a portfolio in {work}"
    build = block(action="build", template="portfolio", request=sentence, workspace=str(work))
    script = [build, block(action="run"), FACTS, block(action="approve"), block(action="run")]
    script += [ANSWERS[step] for step in ("plan", "design", "create", "evaluate")]
    script.append(block(action="summarise"))

    def overview():
        return chain_reports.overview(ctx, "pricing").data

    with scripted(ctx, *map(Say, script)) as api:
        async with running(home, (120, 40)) as ui:
            await ui.press("enter", "C", "tab")
            await ui.paste(sentence, "enter")
            await ui.sees("Build a chain", "Investigate → Review → Plan", "ctrl+s to apply")
            assert not overview().chains
            await ui.press("ctrl+s")
            await ui.sees("Built the chain portfolio", "not run yet")

            await ui.paste("run it", "enter")
            await ui.sees("Run the chain", "ctrl+s to apply")
            assert not overview().runs
            await ui.press("ctrl+s")
            await ui.sees("Press ctrl+r to open it")

            await ui.paste("approve it for me", "enter")
            await ui.sees("It cannot be applied")
            await ui.press("ctrl+s")
            assert overview().runs[0].state == "review"

            await ui.press("ctrl+r")
            await ui.sees("Won an award")
            await ui.press("j", "space", "ctrl+s")
            await ui.paste("go on", "enter")
            await ui.sees("Goes on with the run", "ctrl+s to apply")
            assert not work.exists()
            await ui.press("ctrl+s")
            await ui.sees("Chain portfolio is done")
            assert tree(work) == WRITTEN

            await ui.paste("how did it go?", "enter")
            await ui.sees("Summarise the last run", "ctrl+s to apply")
            await ui.press("ctrl+s")
            await ui.sees("Facts: 1 approved, 1 rejected")
    asked_to_create = text_of(api.requests[-3]["messages"][0]["content"])
    assert "--- FILE:" in asked_to_create and "Founded in 2019" in asked_to_create
    assert not api.turns
