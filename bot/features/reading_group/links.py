"""Queueing a link that is no paper, such as a blog post. It is never fetched."""

import re
from urllib.parse import quote

from bot.commands.arguments import is_link, limited
from bot.errors import BadInput
from bot.text.dois import find_ids
from bot.text.folding import clip
from storage.paper_ids import LINK
from storage.records import Paper

MAX_ADDRESS = 400
_ADDRESS = re.compile(r"https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?(?:[/?#].*)?", re.IGNORECASE)


def link_in(text: str) -> Paper | None:
    """Read one link that names no paper, with the words beside it as its title."""
    links = [word for word in text.split() if is_link(word)]
    if len(links) != 1 or find_ids(text) or re.search(r"arxiv\.org/(?:abs|pdf)/", links[0]):
        return None
    address = re.sub(r"(?i)^www\.", r"https://\g<0>", links[0].strip("<>").rstrip(".,;"))
    address = quote(address, safe="%/:?#=&+@,;!$~")
    if len(address) > MAX_ADDRESS or not _ADDRESS.fullmatch(address):
        raise BadInput(
            f"“{clip(links[0], 80)}” is not a web address of at most {MAX_ADDRESS} characters."
        )
    title = limited(" ".join(text.replace(links[0], " ").split()).strip(" -–—:,"))
    return Paper(LINK + address, 1, title, "")
