"""`setup`: one dialog, from an empty channel to its first digest."""

from bot.base.declarations import ME, Command, Feature, Parameter, Right
from bot.messages import Button, Call

BUTTON = Button("Set up", Call("setup"), primary=True)

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "setup", "Choose people, a field and the hour, and get a first digest", "setup",
            "starting:offer", (), (ME,), section="Follow",
        ),
        Command(
            "start", "Take the answers of the setup dialog", "", "starting:start",
            (),
            (Parameter("people", "Names", limit=None, multiline=True),
             Parameter("interests", "Categories, a field or a sentence"),
             Parameter("hour", "When digests come"), Parameter("zone", "The time zone"), ME),
            Right.EDIT,
        ),
    ),
)
# fmt: on
