"""From an installed Byline to a first digest, through a real terminal and each platform."""

import asyncio
import os
import pty
import stat
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from bot.messages import File
from tests.acceptance.site import BYLINE


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.shown, self._seen = descriptor, "", 0

    def read(self):
        with suppress(OSError):  # the program has ended
            self.shown += os.read(self.descriptor, 65536).decode(errors="replace")

    async def expect(self, text):
        async with asyncio.timeout(60):
            while (at := self.shown.find(text, self._seen)) < 0:
                await asyncio.sleep(0.02)
        self._seen = at + len(text)

    async def answer(self, prompt, typed):
        await self.expect(prompt)
        os.write(self.descriptor, f"{typed}\n".encode())


@asynccontextmanager
async def setting_up(site, platform, folder):
    """`byline setup` on a pseudo-terminal, with no token in its environment."""
    env = {name: value for name, value in site._env.items() if not name.endswith("_TOKEN")}
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = await asyncio.create_subprocess_exec(
        BYLINE, "setup", platform, env=env, cwd=folder, start_new_session=True, **streams
    )
    terminal = Terminal(ours)
    terminal.process = process
    asyncio.get_running_loop().add_reader(ours, terminal.read)
    try:
        yield terminal
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
        asyncio.get_running_loop().remove_reader(ours)
        os.close(ours)
        os.close(theirs)
        site.log.write_text(terminal.shown, encoding="utf-8")


async def test_slack_from_the_tokens_to_a_first_digest(site, tmp_path):
    room, slack, env = site.slack, site.slack.chat, tmp_path / ".env"
    site.arxiv.publish(paper := site.paper("Ada Quill, Bo Fenn"))
    kept = "# Ours\nBYLINE_RETENTION_DAYS=90\n"
    env.write_text(f"{kept}SLACK_APP_TOKEN=xapp-old", encoding="utf-8")
    async with setting_up(site, "slack", tmp_path) as terminal:
        await terminal.answer("SLACK_BOT_TOKEN (hidden", "two words")
        await terminal.answer("SLACK_BOT_TOKEN (hidden", "xoxb-mistaken")
        await terminal.answer("SLACK_BOT_TOKEN (hidden", slack.bot_token)
        await terminal.answer("SLACK_APP_TOKEN (hidden", slack.app_token)
        await terminal.answer("Start Byline now?", "")
        await slack.connected()
        slack.refusals.clear()  # of the mistaken token
        user = slack.add_user("cy", timezone="Asia/Tokyo")
        dialog = await room.ask("setup", user=user)
        assert "Give some people" in (await slack.submit(dialog)).errors["people"]
        assert "Asia/Tokyo?" in (await slack.submit(dialog, paste="A", zone="Asia/Tokio")).text
        answer = await slack.submit(dialog, paste="Ada Quill", hour="08:00")
        assert "daily 08:00 (Asia/Tokyo)" in answer.text
        await room.posted(paper.id)
    tokens = f"SLACK_APP_TOKEN={slack.app_token}\nSLACK_BOT_TOKEN={slack.bot_token}\n"
    assert env.read_text(encoding="utf-8") == kept + tokens
    assert stat.S_IMODE(env.stat().st_mode) == 0o600
    assert not any(
        text in terminal.shown for text in (slack.bot_token, slack.app_token, "mistaken")
    )


async def test_discord_greets_and_posts_once_a_restarted_harvest_is_done(site, tmp_path):
    room, discord = site.discord, site.discord.chat
    discord.joined_at, discord.locale = datetime.now(UTC).isoformat(), "de"
    site.arxiv.publish(paper := site.paper("Ada Quill, Bo Fenn"))
    today = str(site.arxiv.today)
    site.arxiv.fail("oai", times=None, when=lambda r: r.selection.get("from") == today, hang=True)
    async with setting_up(site, "discord", tmp_path) as terminal:
        await terminal.answer("DISCORD_TOKEN (hidden", discord.token)
        await terminal.expect(f"client_id={discord.bot['id']}")
        await terminal.answer("Start Byline now?", "y")
        [greeting] = await discord.wait_for(room.messages)
        dialog = await room.press(greeting, "Set up", user=room.member)
        people = File("people.csv", b"name\nAda Quill\n")
        assert "nothing was changed" in (await discord.submit(dialog, file=people)).text
        answer = await discord.submit(await room.ask("setup"), file=people, interests="cs.CL")
        assert "daily 09:00 (Europe/Berlin)" in answer.text
        await discord.wait_for(lambda: "have 7 of 8 days" in room.text())
    assert room.showing(paper.id) == []
    site.arxiv.heal()
    await site.start()
    await room.posted(paper.id)
    await discord.wait_for(lambda: "I have read arXiv." in room.text())
    assert (room.text().count("Hello!"), len(room.showing(paper.id))) == (1, 1)


async def test_a_saved_token_is_kept_and_starting_can_be_declined(site, tmp_path):
    saved = f"DISCORD_TOKEN={site.discord.chat.token}\n"
    (tmp_path / "shared.env").write_text(saved, encoding="utf-16")
    (tmp_path / ".env").symlink_to("shared.env")
    async with setting_up(site, "discord", tmp_path) as terminal:
        await terminal.answer("Enter keeps the saved one", "")
        await terminal.answer("Start Byline now?", "n")
        assert await terminal.process.wait() == 0
    assert (tmp_path / ".env").is_symlink()
    assert (tmp_path / ".env").read_text(encoding="utf-16") == saved
