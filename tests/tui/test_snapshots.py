"""Each screen of the sample store as it is drawn. `make snapshots` accepts a deliberate change."""

import pytest

from dossier_core.service.demo import build_demo
from tests.support import NOW
from tests.tui.driver import Driver, app_on

PRICING = ["enter", "slash", *"usage", "enter"]
SCREENS = {
    "leads": [],
    "dashboard": ["enter"],
    "priority": ["enter", "p"],
    "recall": [*PRICING, "enter"],
    "conflict": ["enter", "slash", *"kafka", "enter", "x", "right", "space"],
    "source": [*PRICING, "enter", "tab", "enter"],
    "search": ["ctrl+f", *"largest accounts"],
    "brief": [*"maya", "ctrl+o"],
    "history": [*PRICING, "h", "j"],
    "plan": ["enter", "slash", *"webhook", "enter", "P"],
    "needs-you": ["exclamation_mark"],
    "chain": ["enter", "slash", *"public", "enter", "C"],
    "review": ["enter", "slash", *"public", "enter", "x", "j", "j", "space"],
    "help": ["enter", "question_mark"],
}
LOOKS = {"small": ((80, 24), []), "wide-light": ((160, 40), ["ctrl+t"])}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("screen", SCREENS)
def test_screen(snap_compare, home, tmp_path, screen, look):
    build_demo(home, tmp_path / "cache", NOW)
    size, first_keys = LOOKS[look]

    async def go_there(pilot):
        ui = Driver(pilot)
        await ui.sees("Dossier")
        await ui.press(*first_keys, *SCREENS[screen])
        for field in ui.app.screen.query("Input"):
            field.cursor_blink = False
        await ui.settle()

    assert snap_compare(app_on(home, sample=True), terminal_size=size, run_before=go_there)
