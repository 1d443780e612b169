from tests.importing import outcomes, run, topic, write
from tests.sync.machines import settle


def test_a_second_machine_knows_the_files_that_the_first_imported(pair, tmp_path):
    laptop, desktop = pair
    vault = write(tmp_path / "vault", {"a.md": "One.\n", "b.md": "Two.\n"})
    run(laptop.ctx, vault)
    settle(laptop, desktop)
    there = write(vault.rename(tmp_path / "notes"), {"b.md": "Three.\n"})
    assert outcomes(desktop.ctx, there) == {"a.md": "already there", "b.md": "updated"}
    settle(desktop, laptop)
    behind = write(there.rename(vault), {"b.md": "Two.\n"})
    assert set(outcomes(laptop.ctx, behind).values()) == {"already there"}
    assert topic(laptop.ctx, "b").body == "Three.\n"
