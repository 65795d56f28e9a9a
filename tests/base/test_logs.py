import json
import logging
import warnings

import pytest

from bot.base import logs
from bot.errors import Failure

log = logging.getLogger("bot.test")


@pytest.fixture(autouse=True)
def own_logging(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    yield
    logging.captureWarnings(False)
    logging.root.setLevel(logging.WARNING)
    for name in ("bot", "storage", *logs._LIBRARIES):
        logging.getLogger(name).setLevel(logging.NOTSET)


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Bot MTIz.hunter2.abc",
        "Bearer xoxb-1234-hunter2",
        "xapp-1-A1-hunter2",
        "wss://wss.slack.com/link/?ticket=hunter2&app_id=1",
        "https://hooks.slack.com/commands/T1/2/hunter2",
        "https://discord.com/api/v10/webhooks/1/hunter2/messages/@original",
        "https://discord.com/api/v10/interactions/1/hunter2/callback",
        "postgresql://ann:hunter2@db/byline",
        "postgresql://ann:a/b@hunter2@db/byline",
        "postgresql://:hunter2@db/byline",
        "postgresql://db/byline?password=hunter2&sslmode=require",
        "host=db password='a hunter2'",
    ],
)
def test_no_secret_is_logged_by_us_a_library_or_a_traceback(capsys, as_json, text):
    logs.configure("debug", as_json, ["MTIz.hunter2.abc"])
    log.debug("Using %s", text)
    logging.getLogger("discord.http").warning("Failed: %r", {"with": text})
    with logs.logged(log, "The poll"):
        raise ValueError(text)
    written = capsys.readouterr().err
    assert written.count("[secret]") == 3 and "hunter2" not in written


def test_each_json_entry_is_one_line_warnings_included(capsys):
    logs.configure("info", True, [])
    with logs.logged(log, "The poll"):
        raise ValueError("two\nlines")
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.warn("Old", stacklevel=1)
    error, warning = map(json.loads, capsys.readouterr().err.splitlines())
    assert set(error) == {"time", "level", "logger", "message"}
    assert (error["level"], warning["level"]) == ("error", "warning")
    assert "Traceback" in error["message"]


def test_quoted_text_cannot_forge_a_plain_entry_or_steer_a_terminal(capsys):
    logs.configure("info", False, [])
    log.info("Odd title: %s", "\x1b[2J\n2026-11-04T12:00:00+00:00 error: forged")
    first, second = capsys.readouterr().err.splitlines()
    assert first.endswith(" info: Odd title: [2J") and second.startswith("    ")


@pytest.mark.parametrize(("level", "lines"), [("debug", 3), ("warning", 2), ("error", 0)])
def test_the_level_never_opens_a_librarys_payloads(capsys, level, lines):
    logs.configure(level, False, [])
    for logger in (log, logging.getLogger("slack_sdk.web")):
        logger.debug("A payload")
        logger.warning("A warning")
    assert capsys.readouterr().err.count("\n") == lines


def test_an_expected_failure_gets_no_traceback(capsys):
    logs.configure("info", False, [])
    with logs.logged(log, "The poll"):
        raise Failure("arXiv is busy.")
    assert capsys.readouterr().err.partition(" ")[2] == "warning: The poll failed: arXiv is busy.\n"
