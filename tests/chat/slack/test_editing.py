"""Slack lets no edit take a message's rich_text away."""

from bot.messages import Button, Call, Card, Post, line


async def test_a_card_stays_rich_text_when_its_new_words_would_not_need_it(
    slack, platform, channel
):
    def post(words):
        return Post("key", "", (Card(lines=(line(words),), more=(Button("List", Call("list")),)),))

    message_id = await platform.send(channel, post("A* search"))
    await platform.edit(channel, message_id, post("Plain words"))
    [message] = slack.messages(channel)
    assert "Plain words" in message.text
    assert [block["type"] for block in message.body["blocks"]] == ["rich_text", "actions"]
