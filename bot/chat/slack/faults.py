"""What each of Slack's errors means for a delivery, and what a person can do about it."""

from bot.messages import Fault, SendError

_INVITE = "Type /invite @Byline there"
_ASK_ADMIN = "Slack does not let Byline post in this channel. Ask an admin to allow it"
_DESTINATION = {
    "channel_not_found": f"Byline cannot see this channel: it is private or gone. {_INVITE}, "
    "or add --me to use your direct messages with Byline",
    "not_in_channel": f"Byline is not in this channel. {_INVITE}",
    "is_archived": "This channel is archived. Unarchive it",
    "restricted_action": _ASK_ADMIN,
    "ekm_access_denied": _ASK_ADMIN,
    "no_permission": _ASK_ADMIN,
    "access_denied": _ASK_ADMIN,
    "team_access_not_granted": _ASK_ADMIN,
    "messages_tab_disabled": "Direct messages are off. Turn on the Messages Tab under App Home "
    "in the app's settings",
    "user_disabled": "This person's Slack account is deactivated",
    "is_inactive": "This conversation is closed: it is archived, or its member is deactivated",
    "app_access_restricted": "An admin has restricted who may use Byline. Ask them for access",
    "user_not_visible": "Slack hides this person from Byline",
    "user_not_found": "Slack does not know this person",
}
# The token is good, but the workspace does not let it be used.
BARRED = {
    "accesslimited": "Slack does not accept requests from this network. Add this machine's address "
    "to the allowed IP ranges under OAuth & Permissions, or ask an admin to",
    "enterprise_is_restricted": "Slack does not allow this from an Enterprise organization. "
    "Install the app in one workspace instead",
    "two_factor_setup_required": "Slack requires two-factor authentication. Whoever installed "
    "the app must set it up",
}
BAD_TOKEN = {
    "invalid_auth",
    "not_authed",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
}
_PAYLOAD = {
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "invalid_metadata_format",
    "invalid_metadata_schema",
    "metadata_too_large",
    "msg_blocks_too_long",
    "msg_too_long",
    "no_text",
}
_NOT_EDITABLE = {"message_not_found", "cant_update_message", "edit_window_closed", "block_mismatch"}
_BUSY = {
    "ratelimited",
    "rate_limited",
    "service_unavailable",
    "request_timeout",
    "message_limit_exceeded",
    "org_login_required",
    "team_added_to_org",
}
_BROKEN = {"internal_error", "fatal_error"}


class SlackRefusal(SendError):
    """Slack said no, and would say so again."""

    def __init__(self, code: str, fault: Fault, reason: str) -> None:
        super().__init__(fault, f"{reason} ({code}).")
        self.code = code


def classify(status: int, code: str, wait: float | None = None, needed: str = "") -> SendError:
    """Return the error for a reply. `code` is its `error`, and `needed` the scope it asks for."""
    if status == 429 or code in _BUSY:
        return SendError(Fault.LATER, f"Slack asks Byline to wait ({code or status}).", wait)
    if status >= 500 or code in _BROKEN or not code:
        reason = f"Slack did not answer properly ({code or f'HTTP {status}'})."
        return SendError(Fault.UNKNOWN, reason, wait)
    if advice := _DESTINATION.get("restricted_action" if code.startswith("restricted_") else code):
        return SlackRefusal(code, Fault.DESTINATION, advice)
    if code in BAD_TOKEN:
        advice = "Slack refuses SLACK_BOT_TOKEN. Copy the xoxb- token from the app's Install page"
        return SlackRefusal(code, Fault.INSTALLATION, advice)
    if code in BARRED:
        return SlackRefusal(code, Fault.INSTALLATION, BARRED[code])
    if code == "plan_upgrade_required":
        return SlackRefusal(code, Fault.INSTALLATION, "User groups need one of Slack's paid plans")
    if code == "missing_scope":
        return SlackRefusal(code, Fault.INSTALLATION, lacking(needed or "that this needs"))
    if code in _PAYLOAD:
        return SlackRefusal(code, Fault.PAYLOAD, "Slack refused the message's content")
    if code in _NOT_EDITABLE:
        return SlackRefusal(code, Fault.PAYLOAD, "The message is gone, or can no longer be edited")
    # An error that is new to us: nothing was posted, and waiting loses nothing.
    return SlackRefusal(code, Fault.LATER, "Slack refused the request")


def lacking(scope: str) -> str:
    return f"The Slack app lacks the scope {scope}. Add it under OAuth & Permissions and reinstall"
