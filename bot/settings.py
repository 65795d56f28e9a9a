"""Settings, from the environment or a .env file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.digests.schedules import parse_zone
from bot.errors import BadInput
from bot.messages import parse_destination

ARXIV_INTERVAL = 3.0
SECRETS = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN", "BYLINE_DATABASE_URL")

HttpUrl = Annotated[str, Field(pattern=r"^https?://\S+$")]


def _default_database() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('byline') / 'byline.db'}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BYLINE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )

    slack_bot_token: SecretStr | None = Field(None, validation_alias="slack_bot_token")
    slack_app_token: SecretStr | None = Field(None, validation_alias="slack_app_token")
    discord_token: SecretStr | None = Field(None, validation_alias="discord_token")
    database_url: SecretStr = Field(default_factory=_default_database)
    timezone: Annotated[str, AfterValidator(parse_zone)] = "UTC"
    operator: Annotated[str, AfterValidator(parse_destination)] | None = None
    offline: bool = False
    arxiv_url: HttpUrl | None = None
    arxiv_interval: float = Field(ARXIV_INTERVAL, ge=0, le=3600)
    slack_api_url: HttpUrl | None = None
    discord_api_url: HttpUrl | None = None
    discord_gateway_url: Annotated[str, Field(pattern=r"^wss?://\S+$")] | None = None
    health_host: str = "127.0.0.1"
    health_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    retention_days: int = Field(180, ge=1, le=36500)
    log_format: Literal["plain", "json"] = "plain"
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    @model_validator(mode="after")
    def _keep_to_arxiv_terms(self) -> Self:
        if self.arxiv_interval < ARXIV_INTERVAL and not self.arxiv_url:
            raise BadInput(
                "BYLINE_ARXIV_INTERVAL can be below 3 only with BYLINE_ARXIV_URL: "
                "arXiv allows one request in three seconds."
            )
        return self

    def tokens(self) -> list[str]:
        tokens = (self.slack_bot_token, self.slack_app_token, self.discord_token)
        return [token.get_secret_value() for token in tokens if token]


def load_settings() -> Settings:
    try:
        return Settings(**_secrets_from_files())
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"BYLINE_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
    except UnicodeDecodeError:
        raise BadInput("The .env file and files of secrets have to be UTF-8 text.") from None


def _secrets_from_files() -> dict[str, Any]:
    """NAME_FILE names a file that holds NAME, as Docker and systemd provide them."""
    given = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    found = {}
    for name in SECRETS:
        if path := given.get(f"{name}_FILE"):
            try:
                secret = Path(path).read_text(encoding="utf-8-sig").strip()
            except OSError as error:
                raise BadInput(f"{name}_FILE: cannot read {path}: {error.strerror}.") from None
            found[name.removeprefix("BYLINE_").lower()] = secret
    return found
