"""Sorting, grouping, filtering and snoozing on the dashboard."""

from dossier_core.model.listing import Row
from dossier_core.service.snoozing import snooze
from tests.service.test_views import fill
from tests.support import NOW, create, opened
from tests.tui.driver import running


def filled(home):
    return fill(opened(home, lambda: NOW))


def shown(ui):
    return " ".join(line.folder for line in ui.app.screen.table.rows if isinstance(line, Row))


async def test_a_header_sorts_and_reverses_and_the_view_is_remembered(home):
    filled(home)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.click("Topic")
        await ui.click("Topic ↑")
        assert shown(ui) == "deck churn billing audit exit"
        await ui.type("Glead", "enter")
    async with running(home) as ui:
        await ui.press("enter")
        await ui.sees("Topic ↓", "Maya Chen (2)", "Unassigned (1)")
        assert shown(ui) == "churn audit billing deck exit"
        assert ui.app.screen.topic.folder == "churn"
        await ui.type("Odue", "enter")
        assert shown(ui) == "audit churn billing deck exit"


async def test_a_topic_is_under_each_tag_and_a_group_folds(home):
    filled(home)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("Gtag", "enter")
        assert shown(ui) == "audit billing audit deck churn exit"
        await ui.press("up", "enter")
        await ui.sees("▸ #q1 (1)", "4 live")
        assert shown(ui) == "billing audit deck churn exit"


async def test_a_term_is_hinted_while_it_is_typed_and_refused_once_it_is_whole(home):
    filled(home)
    async with running(home) as ui:
        await ui.press("enter")
        await ui.type("/due:")
        await ui.sees("due: takes today, week", "5 of 5")
        await ui.type("we")
        assert shown(ui) == "audit billing"
        await ui.type("x ")
        await ui.sees('not "wex"', "0 of 5")


async def test_a_snoozed_topic_folds_away_and_undo_brings_it_back(home):
    filled(home)
    async with running(home) as ui:
        await ui.press("enter", "down")
        await ui.type("z+3d", "enter")
        await ui.sees("▸ Snoozed (1)", "4 live, 1 snoozed", "Billing: Snoozed until")
        assert ui.app.screen.topic.folder == "churn"
        await ui.press("u")
        await ui.until(lambda: shown(ui) == "audit billing churn deck exit")


async def test_a_snooze_from_elsewhere_shows_and_enter_alone_ends_it(home):
    ctx = filled(home)
    async with running(home) as ui:
        await ui.press("enter")
        snooze(ctx, ["deck"], "+3d")
        await ui.sees("▸ Snoozed (1)")
        await ui.type("/snoozed", "enter", "z", "enter")
        await ui.sees("Deck: No longer snoozed", "0 of 5")


async def test_the_landing_screen_only_counts_what_is_snoozed(home):
    snooze(filled(home), ["deck"], "+3d")
    async with running(home, (200, 60)) as ui:
        await ui.sees("1 snoozed", "Audit")
        assert ui.line("1 snoozed").replace("▌", "").split()[:2] == ["All", "3"]
        assert "Deck" not in ui.text


async def test_a_mistyped_setting_is_named_and_the_list_still_opens(home):
    filled(home)
    with (home / "config.yaml").open("a") as settings:
        settings.write("sort: size\n")
    async with running(home) as ui:
        await ui.press("enter")
        await ui.sees('"size" is not a valid sort order', "Audit")


async def test_new_topics_have_a_heading_only_in_the_usual_order(home):
    create(filled(home), "Fraud spike")
    async with running(home) as ui:
        await ui.press("enter")
        await ui.sees("New (1)", "By priority (4)")
        assert ui.app.screen.topic.folder == "fraud-spike"
        await ui.type("Otopic", "enter")
        assert "New (1)" not in ui.text
