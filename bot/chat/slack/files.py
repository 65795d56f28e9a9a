"""Files from people and for them."""

import aiohttp
from yarl import URL

from bot.chat.slack.api import TIMEOUT, Json, SlackApi, call, classified
from bot.errors import BadInput, Failure
from bot.messages import MAX_FILE_BYTES, File

TOO_BIG = f"That file is over {MAX_FILE_BYTES // 2**20} MB, which is the most that Byline reads."
_FILE_HOSTS = ("files.slack.com", "files-origin.slack.com", "files.slack-gov.com")
_MAX_REDIRECTS = 3


def may_see_token(url: URL, api_url: str) -> bool:
    api = URL(api_url)
    return (url.scheme, url.host, url.port) in {
        (api.scheme, api.host, api.port),
        *(("https", host, 443) for host in _FILE_HOSTS),
    }


async def download(api: SlackApi, described: Json) -> File:
    """`described` is Slack's file object."""
    if not _address(described):
        described = (await call(api.web.files_info(file=described.get("id", "")))).get("file") or {}
    if (described.get("size") or 0) > MAX_FILE_BYTES:
        raise BadInput(TOO_BIG)
    with classified():
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT)) as session:
            content = await _fetch(session, api, URL(_address(described)))
    return File(described.get("name") or "upload", content)


def _address(described: Json) -> str:
    return described.get("url_private_download") or described.get("url_private") or ""


async def _fetch(session: aiohttp.ClientSession, api: SlackApi, url: URL) -> bytes:
    headers = {"Authorization": f"Bearer {api.web.token}"}
    if not may_see_token(url, api.web.base_url):
        raise BadInput("That file is not stored in Slack. Upload the file itself.")
    for _ in range(_MAX_REDIRECTS):
        request = session.get(url, headers=headers, proxy=api.web.proxy, allow_redirects=False)
        async with request as response:
            if response.status == 200:
                return await _read(response)
            target = response.headers.get("Location")
        # Without the scope, Slack redirects to the workspace's sign-in page.
        if not target or not may_see_token(url := url.join(URL(target)), api.web.base_url):
            break
    raise Failure("Slack did not hand over the file. Check that the app has the scope files:read.")


async def _read(response: aiohttp.ClientResponse) -> bytes:
    content = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise BadInput(TOO_BIG)
    return bytes(content)


async def upload(api: SlackApi, channel: str, file: File) -> None:
    await call(api.web.files_upload_v2(channel=channel, filename=file.name, content=file.content))
