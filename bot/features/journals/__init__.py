"""Followed people's papers outside arXiv, from their profiles at OpenAlex."""

from bot.base.declarations import ME, Command, Completion, Feature, Parameter, flag
from bot.digests.preferences import SOURCES

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "link", "Show or correct a person's OpenAlex profiles",
            "link Percy Liang --profile A5025255782", "commands:link",
            (Parameter("name", "A person from the list", required=True,
                       complete=Completion.FOLLOWED_PERSON),),
            (Parameter("profile", "An OpenAlex author's address or id, or an ORCID"),
             flag("undo", "That profile, or every linked one, is someone else's"), ME),
            section="The right person",
        ),
    ),
    settings=(SOURCES,),
)
# fmt: on
