import re
from pathlib import Path

import pytest
from pydantic import SecretStr

from bot.base.declarations import PlatformSpec, PlatformVariables
from bot.errors import BadInput
from bot.registry import platforms
from bot.settings import SECRETS, VARIABLES, Settings, load_settings, misspelt

PROJECT = Path(__file__).parents[1]
# What is typed, what it means, and values that are refused.
CASES = {
    "SLACK_BOT_TOKEN": ("xoxb-1\r", "xoxb-1", ['"xoxb-hunter2"', "xoxb-\nhunter2"]),
    "SLACK_APP_TOKEN": (" xapp-1", "xapp-1", ["xapp-hunter2…"]),
    "SLACK_CLIENT_ID": ("123.456 ", "123.456", []),
    "SLACK_CLIENT_SECRET": ("aB3 ", "aB3", ['"hunter2"']),
    "BYLINE_PUBLIC_URL": ("https://localhost", "https://localhost", ["localhost"]),
    "BYLINE_INSTALL_PORT": ("8081", 8081, ["0", "65536"]),
    "BYLINE_SECRET_KEY": ("eight words, " * 3, ("eight words, " * 3).strip(), ["hunter2"]),
    "BYLINE_PAGES_PER_DAY": ("0", 0, ["-1", "all"]),
    "BYLINE_MODEL_URL": ("http://localhost:1/v1", "http://localhost:1/v1", ["localhost:1"]),
    "BYLINE_MODEL": ("qwen3:8b ", "qwen3:8b", []),
    "BYLINE_MODEL_KEY": ("sk-1 ", "sk-1", ["Bearer hunter2"]),
    "BYLINE_MODEL_TOKENS_PER_DAY": ("5000", 5000, ["-1", "5k"]),
    "BYLINE_MODEL_CONTEXT": ("32768", 32768, ["100", "32k"]),
    "DISCORD_TOKEN": ("MTIz.a_b.c-d", "MTIz.a_b.c-d", ["Bot hunter2"]),
    "BYLINE_DATABASE_URL": (
        "postgresql://ann@lab:p%40ss@db/x",
        "postgresql://ann@lab:p%40ss@db/x",
        ["postgresql://ann:p@hunter2@db/x"],
    ),
    "BYLINE_TIMEZONE": ("europe/berlin", "Europe/Berlin", ["Europe/Berln", "../../etc"]),
    "BYLINE_OPERATOR": ("slack:C0123ABCD", "slack:C0123ABCD", ["#ops", "discord:ops"]),
    "BYLINE_WORKSPACES": ("123, T0LAB", "123 T0LAB", ["any,123", "my lab", "C0123ABCD", ","]),
    "BYLINE_SOURCES": ("arXiv,", "arxiv", ["arvix", ","]),
    "BYLINE_OFFLINE": ("True", True, ["perhaps"]),
    "BYLINE_ARXIV_URL": ("http://[::1]:80/", "http://[::1]:80/", ["localhost", "http://a:b"]),
    "BYLINE_ARXIV_INTERVAL": ("4.5", 4.5, ["2", "-1", "nan", "inf", "3s"]),
    "BYLINE_ARXIV_TIMEOUT": ("300", 300, ["0", "-1", "nan", "inf", "3m"]),
    "OPENALEX_API_KEY": ("aB3 ", "aB3", ["Bearer hunter2"]),
    "SEMANTIC_SCHOLAR_API_KEY": ("aB3 ", "aB3", ["Bearer hunter2"]),
    "BYLINE_SEMANTIC_SCHOLAR_URL": ("http://localhost:1", "http://localhost:1", ["localhost"]),
    "BYLINE_OPENALEX_URL": ("http://localhost:1", "http://localhost:1", ["localhost"]),
    "BYLINE_SLACK_API_URL": ("http://localhost/api/", "http://localhost/api/", ["http:///api"]),
    "BYLINE_DISCORD_API_URL": ("https://localhost/v10", "https://localhost/v10", ["ws://a"]),
    "BYLINE_DISCORD_GATEWAY_URL": ("ws://localhost:1", "ws://localhost:1", ["http://localhost"]),
    "BYLINE_HEALTH_HOST": ("0.0.0.0", "0.0.0.0", []),  # judged by listening on it
    "BYLINE_HEALTH_PORT": ("8080", 8080, ["0", "65536", "http"]),
    "BYLINE_RETENTION_DAYS": ("30", 30, ["0", "1.5", "30d", "9" * 12]),
    "BYLINE_LOG_FORMAT": ("JSON", "json", ["xml"]),
    "BYLINE_LOG_LEVEL": ("DEBUG", "debug", ["loud"]),
}


@pytest.fixture(autouse=True)
def own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def value_of(name):
    value = getattr(load_settings(), name.removeprefix("BYLINE_").lower())
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def test_every_setting_is_tested_and_documented():
    manual = (PROJECT / "docs/settings.md").read_text()
    assert {*CASES, *(f"{name}_FILE" for name in SECRETS)} == set(VARIABLES)
    assert set(re.findall(r"`((?:BYLINE|SLACK|DISCORD|OPENALEX|SEMANTIC)_[A-Z_]+)", manual)) == set(
        VARIABLES
    )


@pytest.mark.parametrize("name", CASES)
def test_a_good_value_is_read_and_an_empty_one_means_the_default(monkeypatch, name):
    default = value_of(name)
    monkeypatch.setenv(name, CASES[name][0])
    assert value_of(name) == CASES[name][1] != default
    for empty in ("", " \r"):
        monkeypatch.setenv(name, empty)
        assert value_of(name) == default


@pytest.mark.parametrize(("name", "bad"), [(n, bad) for n in CASES for bad in CASES[n][2]])
def test_a_bad_value_is_refused_by_name_without_showing_a_secret(monkeypatch, name, bad):
    monkeypatch.setenv(name, bad)
    with pytest.raises(BadInput, match=rf"\A{name}\b.*[.?]\Z") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_only_a_server_of_ones_own_may_be_asked_faster(monkeypatch):
    monkeypatch.setenv("BYLINE_ARXIV_INTERVAL", "0")
    monkeypatch.setenv("BYLINE_ARXIV_URL", "http://127.0.0.1:1")
    assert load_settings().arxiv_interval == 0
    monkeypatch.setenv("BYLINE_ARXIV_URL", "https://export.arXiv.org")
    with pytest.raises(BadInput, match="three seconds"):
        load_settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_are_read_as_windows_saves_them(encoding):
    text = 'BYLINE_OFFLINE=1\r\n# Zoë’s\r\nSLACK_BOT_TOKEN = "xoxb-1"\r\nDISCORD_TOKEN_FILE=t\r\n'
    Path(".env").write_bytes(text.encode(encoding))
    Path("t").write_bytes("a.b.c\r\n".encode(encoding))
    settings = load_settings()
    assert (settings.offline, settings.tokens()) == (True, ["xoxb-1", "a.b.c"])


def test_a_dot_env_that_is_not_text_is_refused_and_a_folder_is_ignored():
    Path(".env").write_bytes(b"\xff\xfe\x00")
    with pytest.raises(BadInput, match="UTF-8"):
        load_settings()
    Path(".env").unlink()
    Path(".env").mkdir()
    assert load_settings() == Settings.model_construct()


@pytest.mark.parametrize("name", SECRETS)
def test_the_environment_outranks_dot_env_in_either_form(monkeypatch, name):
    in_file, in_environment = "from-file" * 4, "from-environment" * 4
    Path("secret").write_text(f"{in_file}\n")
    Path(".env").write_text(f"{name}_FILE=secret\n")
    assert value_of(name) == in_file
    monkeypatch.setenv(name, in_environment)
    assert value_of(name) == in_environment
    monkeypatch.setenv(f"{name}_FILE", "secret")
    with pytest.raises(BadInput, match="both set"):
        load_settings()
    monkeypatch.delenv(name)
    Path(".env").write_text(f"{name}=from-dot-env\n")
    assert value_of(name) == in_file


@pytest.mark.parametrize(("path", "cause"), [("xoxb-hunter2", "No such"), ("empty", "empty")])
def test_a_missing_or_empty_secret_file_is_refused(monkeypatch, path, cause):
    Path("empty").write_text("\n")
    monkeypatch.setenv("SLACK_BOT_TOKEN_FILE", path)
    with pytest.raises(BadInput, match=f"^SLACK_BOT_TOKEN_FILE: .*{cause}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_the_example_changes_nothing_as_it_is_and_is_valid_uncommented():
    example = (PROJECT / ".env.example").read_text()
    Path(".env").write_text(example)
    assert load_settings() == Settings.model_construct()
    Path(".env").write_text(re.sub(r"^#(?=[A-Z])", "", example, flags=re.M))
    assert (load_settings().health_port, misspelt()) == (8080, {})


def test_a_platforms_own_variables_are_read_like_tokens(monkeypatch, tmp_path):
    checked = []
    family = PlatformVariables("BYLINE_TIME_", checked.append, not_secret=("_STYLE",))
    monkeypatch.setitem(platforms(), "own", PlatformSpec("own", print, variables=family))
    (tmp_path / "secret").write_text("from-file\n")
    (tmp_path / ".env").write_text("BYLINE_TIME_A=loses\nBYLINE_TIME_ZONE=from-dotenv\n")
    monkeypatch.setenv("BYLINE_TIME_A_FILE", "secret")
    monkeypatch.setenv("BYLINE_TIME_A_STYLE", "plain\r")
    monkeypatch.setenv("BYLINE_TIME_EMPTY", "")
    settings = load_settings()
    assert {name: v.get_secret_value() for name, v in settings.platform_variables.items()} == {
        "BYLINE_TIME_A": "from-file",
        "BYLINE_TIME_A_STYLE": "plain",
        "BYLINE_TIME_ZONE": "from-dotenv",
    }
    assert sorted(settings.tokens()) == ["from-dotenv", "from-file"]
    assert (checked, misspelt()) == ([settings.platform_variables], {})
    assert "from-" not in repr(settings)
