from dossier_tui.screens import registry


def test_everything_that_is_loaded_on_demand_exists():
    listed = [value for value in vars(registry).values() if isinstance(value, registry.Lazy)]
    listed += [row.opens for row in registry.PAGE_KEYS + registry.TOPIC_KEYS if row.opens]
    listed += [row.does for row in registry.TOPIC_KEYS if row.does]
    assert listed
    for lazy in listed:
        assert lazy.load().__name__ == lazy.name


def test_each_listed_key_has_its_own_id_and_does_one_thing():
    ids = [row.id for row in registry.PAGE_KEYS + registry.TOPIC_KEYS]
    assert len(set(ids)) == len(ids)
    for row in registry.TOPIC_KEYS:
        assert (row.opens is None) != (row.does is None), row.id
