"""Downloading the files that people upload, and uploading Byline's own."""

from contextlib import aclosing

from yarl import URL

from bot.chat.slack.api import TIMEOUT, Json, SlackApi, call, classified
from bot.errors import BadInput, Failure
from bot.messages import MAX_FILE_BYTES, File
from bot.sources.http import Http

TOO_BIG = f"That file is over {MAX_FILE_BYTES // 2**20} MB, which is the most that Byline reads."
_FILE_HOSTS = ("files.slack.com", "files-origin.slack.com", "files.slack-gov.com")


def may_see_token(url: URL, api_url: str) -> bool:
    api = URL(api_url)
    return (url.scheme, url.host, url.port) in {
        (api.scheme, api.host, api.port),
        *(("https", host, 443) for host in _FILE_HOSTS),
    }


async def download(api: SlackApi, described: Json) -> File:
    """Fetch the file that one of Slack's file objects describes."""
    if not _address(described):
        described = (await call(api.web.files_info(file=described.get("id", "")))).get("file") or {}
    if (described.get("size") or 0) > MAX_FILE_BYTES:
        raise BadInput(TOO_BIG)
    address, web = _address(described), api.web
    http = Http({"Authorization": f"Bearer {web.token}"}, MAX_FILE_BYTES, web.proxy or False)
    with classified():
        if not may_see_token(url := URL(address), web.base_url):
            raise BadInput("That file is not stored in Slack. Upload the file itself.")
        async with aclosing(http):
            reply = await http.request(
                str(url), TIMEOUT, may_redirect=lambda _, new: may_see_token(new, web.base_url)
            )
    # Without the scope, Slack redirects to the workspace's sign-in page.
    if reply.status != 200:
        raise Failure(
            "Slack did not hand over the file. Check that the app has the scope files:read."
        )
    if reply.body is None:
        raise BadInput(TOO_BIG)
    return File(described.get("name") or "upload", reply.body)


def _address(described: Json) -> str:
    return described.get("url_private_download") or described.get("url_private") or ""


async def upload(api: SlackApi, channel: str, file: File) -> None:
    await call(api.web.files_upload_v2(channel=channel, filename=file.name, content=file.content))
