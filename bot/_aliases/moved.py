"""Where released modules and names are now."""

MODULES = {
    "bot.commands.citations": "bot.bibtex.entries",
    "bot.digests.authorship": "bot.revisions.authorship",
    "bot.digests.revisions": "bot.revisions.compare",
    "bot.digests.schedules": "bot.schedules",
    "bot.digests.venues": "bot.revisions.venues",
    "bot.digests.wording": "bot.revisions.wording",
}

# For each module, the names that have left it. A place is "module" or "module:new_name". A module
# that is in MODULES goes by its new name here. What Byline no longer uses lives in this package.
NAMES: dict[str, dict[str, str]] = {
    "bot.arxiv.fetching": dict.fromkeys(("API", "AUTHORS", "FEEDS", "OAI"), "bot.arxiv.services"),
    "bot.arxiv.fields": {"ID": "bot._aliases.arxiv", "one_line": "bot.arxiv.fields:unwrapped"},
    "bot.arxiv.gate": {
        "Gate": "bot._aliases.arxiv",
        "LEASE_MARGIN_SECONDS": "bot.ratelimit.limiter",
        "OnHold": "bot.arxiv.fetching",
        "Turn": "bot.ratelimit.fairness:Priority",
        "forbidden": "bot.arxiv.fetching",
        "log": "bot.ratelimit.limiter",
    },
    "bot.arxiv.ledger": {
        **dict.fromkeys(("EVERYTHING", "GRACE_SECONDS", "POLL_SECONDS"), "bot.ratelimit.shared"),
        **dict.fromkeys(("Ledger", "Member", "load"), "bot._aliases.arxiv"),
        "Held": "bot.ratelimit.shared:Hold",
        "NAME": "bot.arxiv.fetching:LIMITER_KEY",
    },
    "bot.arxiv.turns": {
        "Line": "bot.ratelimit.fairness:FairQueue",
        "Ticket": "bot._aliases.arxiv",
        "Turn": "bot.ratelimit.fairness:Priority",
        "rank": "bot.ratelimit.fairness",
    },
    "bot.commands.catalog": {"EXCLUDING": "bot._aliases.commands"},
    "bot.commands.channel": {"settings": "bot.commands.settings"},
    "bot.commands.dialect": {"Dialect": "bot._aliases.commands"},
    "bot.commands.guide": {"SECTIONS": "bot._aliases.commands"},
    "bot.digests.courier": {"TOKEN_OF": "bot._aliases.commands"},
    "bot.messages": {"parse_destination": "bot.addresses"},
    "bot.text.ids": dict.fromkeys(("abstract_url", "id_order", "pdf_url"), "storage.paper_ids"),
}
