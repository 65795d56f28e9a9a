"""What `byline setup discord` shows. It needs neither the SDK nor the network."""

import base64

from bot.base.declarations import Guide
from bot.chat.discord.markdown import is_id
from bot.messages import Card, Reply, Span, line, note

PORTAL = "https://discord.com/developers/applications"
PLACEHOLDER = "YOUR_APPLICATION_ID"
PERMISSION_BITS = {
    "View Channel": 10,
    "Send Messages": 11,
    "Embed Links": 14,
    "Attach Files": 15,
    "Read Message History": 16,
    "Create Public Threads": 35,
    "Send Messages in Threads": 38,
}
_CREATION = (
    line("1. Choose New Application at ", Span(PORTAL, url=PORTAL)),
    line("2. On its Bot page, choose Reset Token. Leave the privileged intents off."),
    line(
        "Switch Public Bot off there, or anyone can add your bot to their server. "
        "(First set Install Link to None, on the Installation page.)"
    ),
)
_IN_CHAT = line("In a channel, type ", Span("/papers setup", code=True), ".")


def guide(token: str) -> Guide:
    invite = invite_link(_application_id(token) or PLACEHOLDER)
    closing = note(
        "3. Open this link and choose your server:",
        line(Span(invite, url=invite)),
        line("4. Once Byline runs, it greets the server. ", *_IN_CHAT),
    )
    return Guide(instructions(token), {"DISCORD_TOKEN": note(*_CREATION)}, closing)


def instructions(token: str) -> Reply:
    application_id = _application_id(token)
    invite = invite_link(application_id or PLACEHOLDER)
    steps = (
        *_CREATION,
        line("3. Set ", Span("DISCORD_TOKEN", code=True), " to it, in the environment or in .env."),
        line(
            "4. Open this link and choose your server:"
            if application_id
            else "4. Run this command again for your invite link, or put the Application ID "
            "from General Information into this one:"
        ),
        line(Span(invite, url=invite if application_id else "")),
        line(f"It asks for {', '.join(PERMISSION_BITS)}."),
        line("5. Start ", Span("byline run", code=True), "."),
        line("6. ", *_IN_CHAT),
    )
    return Reply((Card(title="Set up Byline in Discord", lines=steps),))


def invite_link(application_id: str) -> str:
    permissions = sum(1 << bit for bit in PERMISSION_BITS.values())
    return (
        f"https://discord.com/oauth2/authorize?client_id={application_id}"
        f"&scope=bot+applications.commands&permissions={permissions}"
    )


def _application_id(token: str) -> str | None:
    """Read the application's id from a token, which starts with it in base64."""
    try:
        decoded = base64.urlsafe_b64decode(token.strip().partition(".")[0] + "==").decode()
    except ValueError:
        return None
    return decoded if is_id(decoded) else None
