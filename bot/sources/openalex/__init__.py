"""OpenAlex as a source: authors' profiles, citation counts, and papers that are not on arXiv."""

from dataclasses import replace
from datetime import timedelta

from bot.declarations import ME, Command, Duty, Feature, Lazy, Parameter, SourceSpec, flag
from bot.digests.preferences import SOURCES

NAME = "openalex"
_HERE = "bot.sources.openalex"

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
    handler=Lazy(f"{_HERE}.commands:link"),
    section="The right person",
    group="lab",
)
_SOURCES = replace(SOURCES, remark=Lazy(f"{_HERE}.commands:sources_chosen"))
_READING = Duty(
    "Reading OpenAlex", Lazy(f"{_HERE}.polling:poll_as_duty"), timedelta(minutes=30), may_lag=True
)

SOURCE = SourceSpec(
    NAME,
    "OpenAlex",
    poll=Lazy(f"{_HERE}.polling:poll_now"),
    status=Lazy(f"{_HERE}.state:status"),
    check=Lazy(f"{_HERE}.state:check"),
    connect=Lazy(f"{_HERE}.client:connect"),
    look_up=Lazy(f"{_HERE}.look_ups:look_up"),
    figures=Lazy(f"{_HERE}.look_ups:figures"),
    career=Lazy(f"{_HERE}.careers:career"),
    address="openalex_url",
    duties=(_READING,),
    feature=Feature(commands=(_LINK,), settings=(_SOURCES,)),
    person=Lazy(f"{_HERE}.commands:person"),
)
