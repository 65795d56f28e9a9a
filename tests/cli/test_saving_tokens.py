"""Where `byline setup` saves a token."""

from pathlib import Path

import pytest

from bot.cli import setup
from bot.errors import Failure


def test_a_folder_named_env_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    for stream in ("stdin", "stdout"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    Path(".env").mkdir()
    before = Path(".env").stat().st_mode
    with pytest.raises(Failure, match="is a folder"):
        setup.set_up("discord")
    assert Path(".env").stat().st_mode == before
