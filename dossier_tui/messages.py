"""What screens tell the app has happened. The app decides who has to know."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class TopicCreated(Message):
    folder: str


class ThemeSwitched(Message):
    """The person has chosen the other theme."""


class CopilotFinished(Message):
    """It has answered, failed or been cancelled, perhaps after its screen was left."""
