import pytest

from tests.tui.driver import running


async def test_a_notification_that_is_showing_is_not_repeated(ctx, home):
    async with running(home) as ui:
        assert not ui.app.is_showing("Said once")
        ui.app.tell("Said once")
        await ui.sees("Said once")
        assert ui.app.is_showing("Said once")
        ui.app.tell("Said once")
        await ui.settle()
        assert ui.text.count("Said once") == 1


async def test_a_crash_names_the_log_and_prints_no_local_variables(ctx, home, capsys, caplog):
    def fail():
        private_text = "-".join(["not", "for", "the", "terminal"])
        raise RuntimeError(f"broke after {len(private_text)} letters")

    with pytest.raises(RuntimeError, match="broke after"):
        async with running(home) as ui:
            ui.app.call_later(fail)
            await ui.until(lambda: ui.app.return_code == 1)
    printed = "".join(capsys.readouterr())
    assert "Dossier had to stop: broke after 20 letters" in printed
    assert "not-for-the-terminal" not in printed
    assert "RuntimeError: broke after" in caplog.text
    caplog.get_records("call").clear()  # a test that leaves an error logged fails
