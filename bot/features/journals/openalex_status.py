"""How OpenAlex is doing, for `status` and `doctor`."""

from typing import Any

from bot.base.ratelimit.fairness import Priority
from bot.base.schedules import iso
from bot.commands.context import Context
from bot.settings import Settings
from bot.sources.openalex import NAME
from bot.sources.openalex.catalogue import Catalogue
from bot.sources.openalex.client import PROBE, OpenAlexError
from bot.sources.openalex.credits import CreditAccount
from bot.sources.resources import Resources

UNHARMED = "arXiv's papers are not affected."


async def status(context: Context) -> tuple[list[str], dict[str, Any]]:
    if not context.resources.contacts(NAME):
        return [], {NAME: None}
    client = context.resources.sources[NAME]()
    account, outage = await client.account(), await client.outage()
    fields = {
        "credits": account.limit,
        "credits_left": account.remaining,
        "fault": outage and outage.reason,
        "failing_since": outage and iso(outage.since),
    }
    if outage:
        line = (
            f"OpenAlex has failed since {context.spoken(outage.since)}: {outage.reason} {UNHARMED}"
        )
    else:
        line = f"OpenAlex: {_credits(account)}"
    return [line], {NAME: fields}


async def check(resources: Resources, settings: Settings) -> tuple[bool, str]:
    client = resources.sources[NAME]()
    try:
        await Catalogue(client).work(PROBE)
    except OpenAlexError as error:
        return False, f"{error} {UNHARMED} To do without OpenAlex, set BYLINE_SOURCES=arxiv."
    account: CreditAccount = await client.account()
    return account.allows(1, Priority.HARVEST), f"OpenAlex answers: {_credits(account)}"


def _credits(account: CreditAccount) -> str:
    prepaid = f", and {account.prepaid:,} prepaid" if account.prepaid else ""
    left = f"{account.remaining:,} of today's {account.limit:,} credits are left{prepaid}."
    if account.allows(1, Priority.HARVEST):
        return left
    kept = " They are kept for commands." if account.has_left(0) else ""
    key = "" if account.keyed else " A free OPENALEX_API_KEY gives ten times as many."
    return f"{left}{kept} Its polls wait for midnight UTC. {UNHARMED}{key}"
