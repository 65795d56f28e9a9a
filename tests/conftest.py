import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """A developer's tokens must not reach a test, and Slack's SDK proxies even loopback."""
    for name in list(os.environ):
        if name.startswith(("BYLINE_", "SLACK_", "DISCORD_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
