"""The operator's webhooks, as BYLINE_WEBHOOK_NAME and BYLINE_WEBHOOK_NAME_FORMAT set them up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import SecretStr

from bot.chat.webhook import FORMAT, NAME, PREFIX
from bot.errors import BadInput

FORMATS = ("markdown", "json")


@dataclass(frozen=True)
class Hook:
    """Where one destination's messages go. Errors name `variable`, and never the address."""

    variable: str
    format: str
    address: str = field(repr=False)


def variable_of(name: str) -> str:
    return PREFIX + name.upper().replace("-", "_")


def read_hooks(variables: Mapping[str, SecretStr]) -> dict[str, Hook]:
    """Return the webhooks by variable. Raises BadInput, which quotes no value: it is secret."""
    given = {name: v.get_secret_value() for name, v in variables.items() if name.startswith(PREFIX)}
    hooks = {}
    for variable, value in given.items():
        if variable.endswith(FORMAT) and variable != PREFIX[:-1] + FORMAT:
            if value.lower() not in FORMATS:
                raise BadInput(f"{variable}: It should be {' or '.join(FORMATS)}.")
            continue
        if not _is_address(value):
            raise BadInput(
                f"{variable}: It should be the webhook's address alone, "
                "such as https://chat.example.org/hooks/KEY."
            )
        if not re.fullmatch(NAME, variable.removeprefix(PREFIX).lower()):
            raise BadInput(f"{variable}: Name a webhook with up to 40 letters, digits and _.")
        hooks[variable] = Hook(variable, given.get(variable + FORMAT, FORMATS[0]).lower(), value)
    return hooks


def _is_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        reachable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return reachable and text.isprintable() and " " not in text
