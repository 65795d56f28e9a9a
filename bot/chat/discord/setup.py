"""What `byline setup discord` prints. It needs neither the SDK nor the network."""

import base64

from bot.chat.discord.markdown import is_id
from bot.messages import Card, Reply, Span, line

PORTAL = "https://discord.com/developers/applications"
PLACEHOLDER = "YOUR_APPLICATION_ID"
PERMISSION_BITS = {
    "View Channel": 10,
    "Send Messages": 11,
    "Embed Links": 14,
    "Attach Files": 15,
    "Read Message History": 16,
    "Send Messages in Threads": 38,
}


def instructions(token: str) -> Reply:
    application_id = _application_id(token)
    invite = invite_link(application_id or PLACEHOLDER)
    steps = (
        line("1. Choose New Application at ", Span(PORTAL, url=PORTAL)),
        line("2. On its Bot page, choose Reset Token. Leave the privileged intents off."),
        line(
            "Switch Public Bot off there, or anyone can add your bot to their server. "
            "(First set Install Link to None, on the Installation page.)"
        ),
        line("3. Set ", Span("DISCORD_TOKEN", code=True), " to it, in the environment or in .env."),
        line(
            "4. Open this link and choose your server:"
            if application_id
            else "4. Run this command again for your invite link, or put the Application ID "
            "from General Information into this one:"
        ),
        line(Span(invite, url=invite if application_id else "")),
        line(f"It asks for {', '.join(PERMISSION_BITS)}."),
        line(
            "The rest of a long digest goes into a thread only where Byline also has Create Public "
            "Threads. Servers give that to everyone unless an admin has taken it away."
        ),
        line("5. Start ", Span("byline run", code=True), "."),
        line("6. In a channel, type ", Span("/papers follow", code=True), " and a name."),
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
