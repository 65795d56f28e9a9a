"""What each of Discord's refusals means for a delivery, and what a person can do about it."""

from contextlib import AbstractContextManager

from bot.messages import Fault, SendError
from bot.text.folding import one_line

BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN. Reset the token on the application's Bot page "
    "in the Developer Portal, and set the new one."
)
WRONG_KIND = "This kind of channel takes no messages. Use a text channel, a thread or a forum."
UNKNOWN_MESSAGE = 10008
NOT_EDITABLE = (UNKNOWN_MESSAGE, 50005, 50083)  # deleted, another bot's, in an archived thread

_DESTINATION = {
    10003: "Discord has no such channel. Check its id, or use /papers in another channel.",
    10004: "The server is gone, or Byline was removed from it. Invite Byline again.",
    10013: "Discord has no such user. Check the id.",
    50001: "Byline cannot see this channel. Give it View Channel there, or invite it again "
    "if it has left the server.",
    50013: "Byline may not post in this channel. Give it Send Messages (in a thread, Send Messages "
    "in Threads) and Embed Links in the channel's settings.",
    50007: "Byline cannot send you direct messages. Allow them in the server's Privacy Settings, "
    "and check that Byline is not blocked.",
    50278: "Byline can only write to people who share a server with it. Join one that has it.",
    50083: "This thread is archived. Reopen it.",
    160005: "This thread is locked. Ask a moderator to unlock it.",
    50008: WRONG_KIND,
    40058: WRONG_KIND,
    40067: "This forum requires a tag, and has none that Byline may set. Add one for everyone.",
}
_PAYLOAD = {
    50035: "Discord found the message malformed or too long.",
    50006: "Discord found the message empty.",
    40005: "Discord found the message too large.",
    200000: "The server's AutoMod blocked the message. Exempt Byline's role from the rule.",
    240000: "Discord blocked a link in the message.",
}
_LATER = {
    20016: "The channel is in slow mode. Let Byline bypass it, or digests will arrive slowly.",
    20028: "The channel is receiving too many messages. Byline will try again.",
    40003: "Byline is opening direct messages too fast. Try again in a minute.",
    40004: "Discord has switched off sending for a while. Byline will try again.",
    **dict.fromkeys(
        (160006, 160007),
        "The server has too many active threads. Archive some; Byline will try again.",
    ),
    40333: "Cloudflare is blocking this machine's requests to Discord, so no permission will help. "
    "Byline will try again. If it lasts, check the proxy or the network's address.",
}


class DiscordRefusal(SendError):
    """An error that Discord itself answered with. `code` is 0 when it gave none."""

    def __init__(self, status: int, code: int, detail: str, retry_after: float | None = None):
        super().__init__(*_classify(status, code, one_line(detail)[:200]), retry_after)
        self.status = status
        self.code = code

    @property
    def closed(self) -> bool:
        """Whether what was asked for is gone or closed to Byline, so that no retry would help."""
        by_firewall = self.status == 403 and self.fault is Fault.LATER
        return self.status in (400, 403, 404) and not by_firewall and self.code not in _LATER

    @property
    def unrouted(self) -> bool:
        """Whether a proxy in front of Discord does not pass this route on."""
        return self.status in (404, 405) and not self.code


class UnlessClosed(AbstractContextManager[object]):
    """Skips the rest of a block if what it asks for is gone or closed to Byline."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, DiscordRefusal) and error.closed


def _classify(status: int, code: int, detail: str) -> tuple[Fault, str]:
    # The status that comes with a code is not documented, so the code decides.
    if code in _DESTINATION:
        return Fault.DESTINATION, _DESTINATION[code]
    if code in _PAYLOAD:
        return Fault.PAYLOAD, f"{_PAYLOAD[code]} ({detail})"
    if code in _LATER:
        return Fault.LATER, _LATER[code]
    if status == 401:
        return Fault.INSTALLATION, BAD_TOKEN
    if status == 429:
        return Fault.LATER, "Discord asked Byline to slow down."
    if status >= 500:
        return Fault.UNKNOWN, f"Discord is having trouble (HTTP {status})."
    if status in (400, 413):
        return Fault.PAYLOAD, f"Discord refused the message ({detail})."
    if code and status in (403, 404):
        return Fault.DESTINATION, f"Discord refused ({detail}). Check Byline's access there."
    # With no code it is a proxy or firewall that speaks, and the channel is not to blame.
    return Fault.LATER, f"The request did not reach Discord (HTTP {status})."
