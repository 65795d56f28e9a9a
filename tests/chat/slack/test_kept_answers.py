import asyncio

from bot.chat.slack import api


async def test_a_member_is_fetched_again_once_the_answer_is_old(slack, user, monkeypatch):
    client, loop = api.SlackApi(slack.bot_token, slack.api_url), asyncio.get_running_loop()
    time, seen = loop.time, []
    for late in (0, 40, 80):
        monkeypatch.setattr(loop, "time", lambda late=late: time() + late)
        await asyncio.sleep(0.001)
        await client.member(user)
        seen.append(slack.calls.count("users.info") - 1)
    assert seen == [0, 0, 1]


async def test_one_who_gives_up_waiting_cancels_no_other(slack, user):
    client = api.SlackApi(slack.bot_token, slack.api_url)
    first, second = (asyncio.create_task(client.member(user)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    await asyncio.wait([first, second])
    assert not second.cancelled()
    assert second.result().timezone == "Europe/Berlin"
    assert slack.calls.count("users.info") == 1
