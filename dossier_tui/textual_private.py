"""What the app needs of Textual and can get only through its private API.

`tests/tui/test_textual_private.py` fails if an upgrade moves any of it.
"""

from textual.app import App


class BaseApp(App[None]):
    def is_showing(self, message: str) -> bool:
        """Whether a notification with this text is on screen."""
        return any(shown.message == message for shown in self._notifications)

    def crashed(self, error: Exception | None) -> None:
        """End the app. This replaces Textual's traceback, which prints every local variable."""
        raise NotImplementedError

    def _fatal_error(self) -> None:
        self.crashed(self._exception)
