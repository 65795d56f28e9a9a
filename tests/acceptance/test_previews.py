async def test_a_link_to_a_paper_that_is_not_stored_gets_its_preview(site):
    for_slack = site.earlier("Ada Quill", title="Quiet graphs")
    for_discord = site.earlier("Cy Marsh", title="Phonon drag")
    await site.start()
    slack, discord = site.rooms

    link = f"https://arxiv.org/abs/{for_slack.id}"
    await slack.chat.share(link, channel=slack.channel, user=slack.member)
    [unfurl] = await slack.chat.wait_for(lambda: slack.chat.unfurls)
    assert for_slack.title in unfurl.text

    link = f"https://arxiv.org/pdf/{for_discord.id}v1"
    message = discord.chat.say(link, channel=discord.channel, user=discord.member)
    assert for_discord.title in (await discord.chat.use_menu(message, user=discord.member)).text
