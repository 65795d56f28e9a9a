"""A destination's address, such as slack:C0123ABCD: its platform's prefix, then its channel."""

import re

from bot.base.declarations import PlatformSpec
from bot.errors import BadInput
from bot.registry import platforms
from bot.text.folding import in_series


def parse_destination(text: str) -> str:
    prefix, colon, channel = text.partition(":")
    platform = platforms().get(prefix)
    if not (platform and re.fullmatch(platform.channel_pattern, channel)) or (
        colon and not channel
    ):
        given = "A web address" if "/" in text else f"“{text}”"  # which may be a secret
        raise BadInput(f"{given} is not a destination. Use {address_forms()}.")
    return text


def address_forms() -> str:
    forms = (
        f"{platform.prefix}:{platform.channel_help}".rstrip(":")
        for platform in platforms().values()
    )
    return in_series(forms, "or")


def platform_of(address: str) -> PlatformSpec:
    return platforms()[address.partition(":")[0]]
