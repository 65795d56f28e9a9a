"""Gets a Reply to the person who asked, or to their channel."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.chat.slack import blocks, files
from bot.chat.slack.api import TIMEOUT, Json, SlackApi, call, classified
from bot.chat.slack.blocks import Block
from bot.chat.slack.faults import SlackRefusal
from bot.messages import Fault, File, Reply, SendError, Tone, note, paginate

log = logging.getLogger(__name__)

MAX_MESSAGES = 5  # the uses of one response_url
_SUMMARY = "Byline's answer"


@dataclass(frozen=True)
class Origin:
    """Who asked, and where."""

    user: str
    channel: str
    workspace: str
    response_url: str
    typed: bool = False  # as a direct message, whose answer should stay in the conversation
    thread: str = ""
    home: bool = False  # pressed on the Home tab
    team: str = ""  # the user's own workspace, which in a shared channel may be another


async def answer(api: SlackApi, origin: Origin, reply: Reply, most: int = MAX_MESSAGES) -> None:
    """Show a reply in at most `most` messages. Raises SendError if it cannot be shown."""
    if reply.file:
        reply = await _with_file_sent(api, origin, reply, reply.file)
    pages = _pages(reply)
    if len(pages) > most:
        whole = File("answer.txt", _as_text(reply).encode(errors="replace"))
        try:
            ending = f"The rest is too long to show. {await _upload(api, origin, reply, whole)}"
        except SendError as error:
            ending = f"The rest is too long to show, and could not be sent as a file. {error}"
        pages[most - 1 :] = [blocks.render([note(ending)])]
    for page in pages:
        text = [block for block in page if block["type"] != "image"]
        if text != page:
            with suppress(SlackRefusal):  # Slack refuses a message whose image it cannot download
                await _show(api, origin, blocks.message(page, _SUMMARY), reply.public)
                continue
        await _show(api, origin, blocks.message(text, _SUMMARY), reply.public)


async def explain(api: SlackApi, response_url: str, problem: str) -> None:
    """Tell whoever asked why their workspace cannot be answered, without using any token."""
    message = blocks.message(blocks.render([note(problem, tone=Tone.WARNING)]), "Byline's answer")
    with suppress(SendError):
        await _respond(api, response_url, message, public=False)


async def _with_file_sent(api: SlackApi, origin: Origin, reply: Reply, file: File) -> Reply:
    try:
        return replace(reply, cards=(*reply.cards, note(await _upload(api, origin, reply, file))))
    except SendError as error:
        log.warning("Could not upload %s to Slack: %s", file.name, error)
    said = note(f"{file.name} could not be uploaded, so here is its text.")
    texts = (reply.verbatim, file.content.decode("utf-8-sig", errors="replace"))
    return replace(reply, cards=(*reply.cards, said), verbatim="\n\n".join(filter(None, texts)))


async def _upload(api: SlackApi, origin: Origin, reply: Reply, file: File) -> str:
    """Upload a file, and say where. A private one goes by direct message, as channels show all."""
    if reply.public or origin.typed:
        with suppress(SlackRefusal):
            await files.upload(api, origin.channel, file)
            return f"{file.name} is in this channel."
    await files.upload(api, await api.direct_channel(origin.user), file)
    return f"{file.name} is in your direct messages with Byline."


def _pages(reply: Reply) -> list[list[Block]]:
    pages = [page for cards in paginate(reply.cards, blocks.fits) if (page := blocks.render(cards))]
    for block in blocks.preformatted(reply.verbatim):
        if len(pages) > MAX_MESSAGES:
            break
        if pages and blocks.within_limits([*pages[-1], block]):
            pages[-1].append(block)
        else:
            pages.append([block])
    return pages


def _as_text(reply: Reply) -> str:
    parts = []
    for card in reply.cards:
        rows = ("".join(span.text for span in row) for row in card.lines)
        parts.append("\n".join(filter(None, (card.heading, card.title, card.tag, *rows))))
    return "\n\n".join(filter(None, (*parts, reply.verbatim)))


async def _show(api: SlackApi, origin: Origin, message: Json, public: bool) -> None:
    """Show a message by response_url, else in the channel, else directly, but never twice."""
    if origin.response_url and await _respond(api, origin.response_url, message, public):
        return
    try:
        if public or origin.typed:
            thread = origin.thread or None
            await call(
                api.web.chat_postMessage(channel=origin.channel, thread_ts=thread, **message)
            )
        else:
            await call(
                api.web.chat_postEphemeral(channel=origin.channel, user=origin.user, **message)
            )
    except SlackRefusal:
        direct = await api.direct_channel(origin.user)
        await call(api.web.chat_postMessage(channel=direct, **message))


async def _respond(api: SlackApi, url: str, message: Json, public: bool) -> bool:
    hook = AsyncWebhookClient(url, timeout=TIMEOUT, retry_handlers=[])
    hook.proxy = api.web.proxy
    # Without replace_original, the answer to a button would take the digest's place.
    manner = {"response_type": "in_channel" if public else "ephemeral", "replace_original": False}
    try:
        with classified():
            response = await hook.send_dict(message | manner)
    except SendError as error:
        if error.fault is Fault.UNKNOWN:
            raise
        return False
    return response.status_code == 200
