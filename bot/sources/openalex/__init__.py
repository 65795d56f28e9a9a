"""OpenAlex as a source: authors' profiles, citation counts, and papers that are not on arXiv."""

from dataclasses import replace
from datetime import timedelta

from bot.base.declarations import (
    ME,
    Command,
    Feature,
    Lazy,
    Parameter,
    PeriodicTask,
    SourceSpec,
    flag,
)
from bot.digests.preferences import SOURCES

NAME = "openalex"

_LINK = Command(
    "link",
    "Show or correct a person's OpenAlex profiles",
    "link Percy Liang --profile A5025255782",
    (
        Parameter(
            "name",
            "A person from the list",
            required=True,
            complete=Lazy("bot.commands.completions:followed_person"),
        ),
    ),
    (
        Parameter("profile", "An OpenAlex author's address or id, or an ORCID"),
        flag("undo", "That profile, or every linked one, is someone else's"),
        ME,
    ),
    handler=Lazy("bot.features.journals.commands:link"),
    section="The right person",
    group="lab",
)
_SOURCES = replace(SOURCES, remark=Lazy("bot.features.journals.commands:sources_chosen"))
_READING = PeriodicTask(
    "Reading OpenAlex",
    Lazy("bot.features.journals.polling:poll_as_task"),
    timedelta(minutes=30),
    may_lag=True,
)

SOURCE = SourceSpec(
    NAME,
    "OpenAlex",
    poll=Lazy("bot.features.journals.polling:poll_now"),
    status=Lazy("bot.features.journals.openalex_status:status"),
    check=Lazy("bot.features.journals.openalex_status:check"),
    connect=Lazy("bot.sources.openalex.client:connect"),
    look_up=Lazy("bot.papers.openalex_lookups:look_up"),
    figures=Lazy("bot.papers.openalex_lookups:figures"),
    career=Lazy("bot.features.journals.careers:career"),
    address="openalex_url",
    tasks=(_READING,),
    feature=Feature(commands=(_LINK,), settings=(_SOURCES,)),
    person=Lazy("bot.features.journals.commands:person"),
)
