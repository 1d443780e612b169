from dossier_tui.screens import registry
from tests.support import create
from tests.tui.driver import running


def test_everything_that_is_loaded_on_demand_exists():
    listed = [value for value in vars(registry).values() if isinstance(value, registry.Lazy)]
    listed += [row.opens for row in registry.PAGE_KEYS + registry.TOPIC_KEYS if row.opens]
    listed += [row.does for row in registry.TOPIC_KEYS if row.does]
    assert listed
    for lazy in listed:
        assert lazy.load().__name__ == lazy.name


async def test_a_listed_key_is_remapped_by_its_id_from_the_start(ctx, home):
    create(ctx)
    with ctx.store.config_path.open("a") as file:
        file.write("\nkeys:\n  plan: Y\n")
    async with running(home) as ui:
        await ui.press("enter", "Y")
        await ui.sees("Pricing › Plan")


def test_each_listed_key_has_its_own_id_and_does_one_thing():
    ids = [row.id for row in registry.PAGE_KEYS + registry.TOPIC_KEYS]
    assert len(set(ids)) == len(ids)
    for row in registry.TOPIC_KEYS:
        assert (row.opens is None) != (row.does is None), row.id
