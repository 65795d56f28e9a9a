"""Settings, from the environment or a .env file."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot import registry
from bot.base.addresses import parse_destination
from bot.base.declarations import PlatformVariables, SourceSpec
from bot.base.schedules import parse_zone
from bot.errors import BadInput
from bot.text.encodings import encoding_of

ARXIV_INTERVAL = 3.0
ENV_FILE = Path(".env")
TOKENS = (
    "SLACK_BOT_TOKEN",
    "SLACK_APP_TOKEN",
    "SLACK_CLIENT_SECRET",
    "DISCORD_TOKEN",
    "OPENALEX_API_KEY",
    "SEMANTIC_SCHOLAR_API_KEY",
    "BYLINE_MODEL_KEY",
    "BYLINE_SECRET_KEY",
)
SECRETS = (*TOKENS, "BYLINE_DATABASE_URL")


def _checked(parse: Callable[[Any], Any]) -> AfterValidator:
    """Wrap a parser to raise ValueError, the only error to which Pydantic adds the name."""

    def check(value: Any) -> Any:
        try:
            return parse(value)
        except BadInput as error:
            raise ValueError(str(error)) from None

    return AfterValidator(check)


def _address(*schemes: str, example: str = "localhost:8000") -> AfterValidator:
    def check(text: str) -> str:
        url = urlsplit(text)
        if url.scheme not in schemes or not url.hostname or url.port == 0 or " " in text:
            raise ValueError(f"It should be an address such as {schemes[0]}://{example}")
        return text

    return AfterValidator(check)


def _token(secret: SecretStr) -> SecretStr:
    # An HTTP library would refuse the header, and quote it in its error.
    if not re.fullmatch(r"[!#-&(-~]+", secret.get_secret_value()):
        raise ValueError("It should be the token alone, without quotes, spaces or line breaks")
    return secret


def _database_url(secret: SecretStr) -> SecretStr:
    # The rest of such a password would be taken for the host, which errors show.
    if re.match(r"postgres[^:]*://[^:/]*:[^@]*@[^/?]*@", secret.get_secret_value()):
        raise ValueError("Write an @ in the password as %40")
    return secret


def _phrase(secret: SecretStr) -> SecretStr:
    if len(secret.get_secret_value()) < 32:
        raise ValueError("It should be a phrase of 32 characters or more")
    return secret


def _source_names(text: str) -> str:
    known = [source.name for source in registry.sources()]
    names = text.lower().replace(",", " ").split()
    if not names or not set(names) <= set(known):
        raise ValueError(f"It should list some of these, with commas: {', '.join(known)}")
    return " ".join(names)


def _workspace_ids(text: str) -> str:
    ids = text.upper().replace(",", " ").split()
    if ids == ["ANY"]:
        return "any"
    if not ids or not all(re.fullmatch(r"[0-9]+|[TE][A-Z0-9]+", each) for each in ids):
        raise ValueError(
            "It should be any, or ids with commas: a number for a Discord server, and one such as "
            "T0123ABCD for a Slack workspace"
        )
    return " ".join(ids)


def _default_database() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('byline') / 'byline.db'}")


Token = Annotated[SecretStr, AfterValidator(_token)]
HttpUrl = Annotated[str, _address("http", "https")]
Port = Annotated[int, Field(ge=1, le=65535)]
_ANY_CASE = BeforeValidator(str.lower)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BYLINE_", env_ignore_empty=True, extra="ignore")

    slack_bot_token: Token | None = Field(None, validation_alias="slack_bot_token")
    slack_app_token: Token | None = Field(None, validation_alias="slack_app_token")
    slack_client_id: str | None = Field(None, validation_alias="slack_client_id")
    slack_client_secret: Token | None = Field(None, validation_alias="slack_client_secret")
    public_url: Annotated[str, _address("https", "http", example="example.org")] | None = None
    install_port: Port = 3000
    secret_key: Annotated[SecretStr, AfterValidator(_phrase)] | None = None
    discord_token: Token | None = Field(None, validation_alias="discord_token")
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] = Field(
        default_factory=_default_database
    )
    timezone: Annotated[str, _checked(parse_zone)] = "UTC"
    operator: Annotated[str, _checked(parse_destination)] | None = None
    workspaces: Annotated[str, AfterValidator(_workspace_ids)] | None = None
    offline: bool = False
    sources: Annotated[str, AfterValidator(_source_names)] | None = None
    arxiv_url: HttpUrl | None = None
    arxiv_interval: float = Field(ARXIV_INTERVAL, ge=0, le=3600)
    arxiv_timeout: float = Field(200, gt=0, le=3600)
    pages_per_day: int = Field(1500, ge=0)
    model_url: HttpUrl | None = None
    model: str | None = None
    model_key: Token | None = None
    model_tokens_per_day: int = Field(1_000_000, ge=0)
    model_context: int = Field(4096, ge=1024)
    slack_api_url: HttpUrl | None = None
    discord_api_url: HttpUrl | None = None
    discord_gateway_url: Annotated[str, _address("ws", "wss")] | None = None
    health_host: str = "127.0.0.1"
    health_port: Port | None = None
    retention_days: int = Field(180, ge=1, le=36500)
    log_format: Annotated[Literal["plain", "json"], _ANY_CASE] = "plain"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] | None = None
    openalex_api_key: Token | None = Field(None, validation_alias="openalex_api_key")
    openalex_url: HttpUrl | None = None
    semantic_scholar_api_key: Token | None = Field(
        None, validation_alias="semantic_scholar_api_key"
    )
    semantic_scholar_url: HttpUrl | None = None
    _platform_variables: dict[str, SecretStr] = PrivateAttr(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _trim(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Strip values, since a file saved on Windows leaves a carriage return on each."""
        trimmed = {name: v.strip() if isinstance(v, str) else v for name, v in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @model_validator(mode="after")
    def _keep_to_arxiv_terms(self) -> Self:
        host = urlsplit(self.arxiv_url or "//arxiv.org").hostname
        if self.arxiv_interval < ARXIV_INTERVAL and f".{host}".endswith(".arxiv.org"):
            raise BadInput(
                "BYLINE_ARXIV_INTERVAL can be below 3 only with a BYLINE_ARXIV_URL of your own: "
                "arXiv allows one request in three seconds."
            )
        return self

    def lacking_token(self) -> str | None:
        """Say which token is missing, if any. Only sending needs tokens, so it is no error yet."""
        if self.slack_app_token and not (self.slack_bot_token or self.slack_client_id):
            return "SLACK_APP_TOKEN is set, but Slack needs SLACK_BOT_TOKEN too."
        return None

    def why_off(self, source: SourceSpec) -> str:
        """Why a source is not contacted; empty if it is."""
        if self.offline:
            return "BYLINE_OFFLINE is set"
        if self.sources and source.name not in self.sources.split():
            return "BYLINE_SOURCES leaves it out"
        if source.key and not getattr(self, source.key):
            return f"{_variable(source.key)} is not set"
        # A mirror or a test stays closed.
        if source.address and self.arxiv_url and not getattr(self, source.address):
            return f"BYLINE_ARXIV_URL is set and {_variable(source.address)} is not"
        return ""

    def secret(self, variable: str) -> str:
        """A token by its variable's name; empty if it is not set."""
        secret: SecretStr | None = getattr(self, variable.removeprefix("BYLINE_").lower())
        return secret.get_secret_value() if secret else ""

    @property
    def platform_variables(self) -> Mapping[str, SecretStr]:
        """The variables that platforms declare for themselves, by name."""
        return self._platform_variables

    def tokens(self) -> list[str]:
        """Every value that the log must hide."""
        declared = [
            value.get_secret_value()
            for name, value in self._platform_variables.items()
            if (family := _family_of(name)) and not name.endswith(family.not_secret)
        ]
        return [token for token in (*map(self.secret, TOKENS), *declared) if token]


def _family_of(name: str) -> PlatformVariables | None:
    families = (platform.variables for platform in registry.platforms().values())
    return next((one for one in families if one and name.startswith(one.prefix)), None)


def _variable(field: str) -> str:
    is_bare = Settings.model_fields.get(field, Field()).validation_alias
    return field.upper() if is_bare else f"BYLINE_{field.upper()}"


VARIABLES = (*map(_variable, Settings.model_fields), *(f"{name}_FILE" for name in SECRETS))


def load_settings() -> Settings:
    encoding, in_file = read_env_file()
    options: dict[str, Any] = {"_env_file": ENV_FILE, "_env_file_encoding": encoding}
    try:
        settings = Settings(**options, **_secrets_from_files(os.environ, in_file))
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "It should")
        stop = "" if reason.endswith((".", "?")) else "."
        raise BadInput(f"{_variable(str(first['loc'][0]))}: {reason}{stop}") from None
    settings._platform_variables = _platform_variables(os.environ, in_file)
    return settings


def _platform_variables(*sources: Mapping[str, str | None]) -> dict[str, SecretStr]:
    given = [{name.upper(): value for name, value in source.items()} for source in sources]
    found = {}
    for name in (name for source in given for name in source):
        if family := _family_of(name):
            bare = family.prefix + name.removeprefix(family.prefix).removesuffix("_FILE")
            if value := _value_or_file(bare, given)[0]:
                found[bare] = SecretStr(value)
    for family in set(filter(None, map(_family_of, found))):
        family.check(found)
    return found


def misspelt() -> dict[str, str]:
    """Variables that look meant for Byline but that it does not read, each with the nearest."""
    found = {}
    for name, value in {**read_env_file()[1], **os.environ}.items():
        is_read = name.upper() in VARIABLES or _family_of(name.upper())
        if value and not is_read and name.upper().startswith("BYLINE_"):
            bare = {known.removeprefix("BYLINE_"): known for known in VARIABLES}
            if close := get_close_matches(name.upper().removeprefix("BYLINE_"), bare, 1, 0.7):
                found[name] = bare[close[0]]
    return found


def read_env_file() -> tuple[str, Mapping[str, str | None]]:
    """Return the encoding and variables of .env. A folder of that name is ignored."""
    try:
        encoding = (encoding_of(ENV_FILE.read_bytes()) if ENV_FILE.is_file() else None) or "utf-8"
        return encoding, dotenv_values(ENV_FILE, encoding=encoding)
    except OSError as error:
        raise BadInput(f"Cannot read {ENV_FILE}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"Cannot read {ENV_FILE}: save it as UTF-8 text.") from None


def _secrets_from_files(*sources: Mapping[str, str | None]) -> dict[str, Any]:
    """Return the secrets given as NAME_FILE, by field. Pydantic reads the others."""
    found = {
        name.removeprefix("BYLINE_").lower(): _value_or_file(name, sources) for name in SECRETS
    }
    return {field: value for field, (value, from_file) in found.items() if from_file}


def _value_or_file(name: str, sources: Iterable[Mapping[str, str | None]]) -> tuple[str, bool]:
    """NAME's value, and whether it is from the file that NAME_FILE names.

    The first source with either form decides.
    """
    for source in sources:
        value, path = ((source.get(key) or "").strip() for key in (name, f"{name}_FILE"))
        if value and path:
            raise BadInput(f"{name} and {name}_FILE are both set. Keep one.")
        if value or path:
            return (_secret(f"{name}_FILE", Path(path)), True) if path else (value, False)
    return "", False


def _secret(variable: str, path: Path) -> str:
    # The path is not shown: it may be the secret itself, given to the wrong variable.
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{variable}: Cannot read the file: {error.strerror}.") from None
    if secret := content.decode(encoding_of(content) or "utf-8", "replace").strip():
        return secret
    raise BadInput(f"{variable}: The file is empty.")
