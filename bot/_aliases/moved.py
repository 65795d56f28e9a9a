"""Where released modules and names are now."""

MODULES = {
    "bot.text.phrases": "bot._aliases.phrases",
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
    "bot.commands.lists": dict.fromkeys(("topic", "ANNOUNCEMENTS_A_WEEK"), "bot.commands.topic"),
    "bot.commands.papers": dict.fromkeys(("search", "RESULTS_PER_PAGE"), "bot.commands.search"),
    "bot.tracking.matching": {"topic_text": "bot._aliases.phrases"},
    "bot.arxiv.fetching": dict.fromkeys(("API", "AUTHORS", "FEEDS", "OAI"), "bot.arxiv.services"),
    "bot.arxiv.fields": {"ID": "bot._aliases.arxiv", "one_line": "bot.text.folding:unwrapped"},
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
    "bot.chat.discord.render": dict.fromkeys(
        ("COLOURS", "LONGEST_TITLE", "MAX_TITLE"), "bot.chat.discord.embeds"
    ),
    "bot.cli.doctor": {"PROBE": "bot.sources.arxiv.state"},
    "bot.commands.authors": {
        **dict.fromkeys(("RECENT_SHOWN", "YEARS_SHOWN", "BAR_WIDTH"), "bot.commands.author_cards"),
        **dict.fromkeys(("COAUTHORS_SHOWN", "CROWD"), "bot.commands.author_facts"),
    },
    "bot.commands.catalog": {"EXCLUDING": "bot._aliases.commands"},
    "bot.commands.channel": {
        "settings": "bot.commands.settings",
        "pause": "bot.commands.pausing",
        "resume": "bot.commands.pausing",
    },
    "bot.commands.dialect": {"Dialect": "bot._aliases.commands"},
    "bot.commands.follow": {
        "CHOICES_SHOWN": "bot.commands.choosing",
        "LATEST_SHOWN": "bot.commands.choosing",
    },
    "bot.commands.guide": {"SECTIONS": "bot._aliases.commands"},
    "bot.digests.courier": {
        "TOKEN_OF": "bot._aliases.commands",
        "HEALTHY": "bot.digests.standing",
        **dict.fromkeys(
            ("FIRST_BACK_OFF", "LONGEST_BACK_OFF", "LONGEST_RETRY_AFTER", "back_off"),
            "bot.digests.back_off",
        ),
    },
    "bot.digests.frozen": {"paper_ids": "bot._aliases.frozen"},
    "bot.digests.layout": {"QUIET_PER_CARD": "bot._aliases.commands"},
    "bot.digests.selection": {"MAX_TOPIC_PAPERS": "bot.digests.preferences:DEFAULT_PICKS"},
    "bot.messages": {"parse_destination": "bot.addresses"},
    "bot.service.duties": {
        **dict.fromkeys(
            ("RETRY_INTERVALS", "SOONEST_RETRY", "retry_pause", "poll_is_due", "harvest"),
            "bot.sources.arxiv.polling",
        ),
        **dict.fromkeys(("fetch_earlier_versions", "fetch_history"), "bot.sources.arxiv.polling"),
        **dict.fromkeys(
            ("MESSAGES_KEPT", "REMOVAL_GRACE", "TIDY_EVERY", "tidy"), "bot.service.tidying"
        ),
    },
    "bot.service.once": {"HISTORY_BATCHES": "bot.sources.arxiv.polling"},
    "bot.service.runner": {
        "LATE": "bot.service.deliveries",
        "LONGEST_PAUSE": "bot.digests.back_off:LONGEST_BACK_OFF",
        "STALLED": "bot._aliases.service",
    },
    "bot.text.ids": dict.fromkeys(("abstract_url", "id_order", "pdf_url"), "storage.paper_ids"),
}
