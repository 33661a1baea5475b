import pytest

from agentguard.base.model import Location
from agentguard.features.trinity.schedules import Schedule
from agentguard.parse.nodes import Node


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("/weekly-report --short", "weekly-report"),
        ("Run /weekly_report.", "weekly_report"),
        ("Start with `/fe:build`", "fe:build"),
        ("Read /var/log/app, then (/tidy)", "tidy"),
        ("Fetch https://example.com/news and/or /notes.md", ""),
    ],
)
def test_the_command_in_a_message(message, command):
    at = Location("template.yaml", 1)
    assert Schedule(None, Node(at, {"message": Node(at, message, message)}), 1).command == command
