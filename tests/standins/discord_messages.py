"""Messages as a reader of the Discord stand-in would see them."""

import re
from dataclasses import dataclass, field

EPHEMERAL = 64

_MARKDOWN = re.compile(
    r"```\n?(?P<block>.*?)\n?```"
    r"|`` (?P<padded>[^\n]+?) ``|`(?P<code>[^`\n]+)`"
    r"|\\(?P<escaped>[^0-9A-Za-z\s])"
    r"|\[(?P<label>[^\[\]\n]+)\]\((?P<target>https?://[^\s)]+)\)"
    r"|(?P<bare>https?://[^\s<]+)"
    r"|\*+|__|~~|\|\||^(?:-#|#{1,3}|>) ",
    re.DOTALL | re.MULTILINE,
)


def shown(markdown):
    """Marks go and escapes are undone. A link reads "label (target)"."""

    def reading(match):
        if match["label"]:  # in which escapes stay visible
            return f"{match['label']} ({match['target']})"
        return match[match.lastgroup] if match.lastgroup else ""

    return _MARKDOWN.sub(reading, markdown).replace("\u200b", "")


def unnumbered(label):
    return re.sub(r"^\d+ · ", "", label)


def pinged(body):
    """User ids, "everyone", "here" and "&role". Only content notifies, escaped or not."""
    content, allowed = body.get("content") or "", body.get("allowed_mentions")
    parse = ["everyone", "users", "roles"] if allowed is None else allowed.get("parse", [])
    named = [str(user) for user in (allowed or {}).get("users", [])]
    users = re.findall(r"<@!?(\d+)>", content)
    roles = dict.fromkeys(re.findall(r"<@&(\d+)>", content))
    named_roles = [str(role) for role in (allowed or {}).get("roles", [])]
    return [
        *(user for user in dict.fromkeys(users) if "users" in parse or user in named),
        *(re.findall(r"@(everyone|here)", content) if "everyone" in parse else ()),
        *(f"&{role}" for role in roles if "roles" in parse or role in named_roles),
    ]


def _title_link(embed):
    """An embed's url shows only as its title's link."""
    return embed.get("url") if embed.get("title") else None


@dataclass(eq=False)
class Message:
    id: str
    channel: str
    author: dict
    body: dict
    files: list = field(default_factory=list)  # of bot.messages.File
    private: bool = False
    ack_seconds: float | None = None  # of the interaction that it answers

    @property
    def embeds(self):
        """Of embeds that share a url, only the first shows."""
        first = {}
        for position, embed in enumerate(self.body.get("embeds") or []):
            first.setdefault(embed.get("url", position), embed)
        return list(first.values())

    @property
    def components(self):
        return [button for row in self.body.get("components") or [] for button in row["components"]]

    @property
    def buttons(self):
        """Labels, without their cards' numbers."""
        return [unnumbered(one["label"]) for one in self.components if "label" in one]

    @property
    def options(self):
        """The same for its menus."""
        return [unnumbered(o["label"]) for one in self.components for o in one.get("options", ())]

    @property
    def text(self):
        parts = [shown(self.body.get("content") or "")]
        for embed in self.embeds:
            parts += [embed.get("author", {}).get("name"), shown(embed.get("title", ""))]
            parts += [_title_link(embed), shown(embed.get("description", ""))]
            parts += [shown(f"{f['name']}\n{f['value']}") for f in embed.get("fields", [])]
            parts += [embed.get("footer", {}).get("text")]
        parts += [button.get("url") for button in self.components]
        return "\n".join(filter(None, parts))

    @property
    def links(self):
        """Everything that can be clicked."""
        texts = [self.body.get("content") or "", *(e.get("description", "") for e in self.embeds)]
        inline = [m["target"] or m["bare"] for text in texts for m in _MARKDOWN.finditer(text)]
        titles_and_buttons = [
            *map(_title_link, self.embeds),
            *(b.get("url") for b in self.components),
        ]
        return list(filter(None, titles_and_buttons + inline))

    def payload(self):
        """As history gives it: with no nonce."""
        return {
            "id": self.id,
            "channel_id": self.channel,
            "type": 0,
            "author": self.author,
            "content": self.body.get("content") or "",
            "embeds": self.body.get("embeds") or [],
            "components": self.body.get("components") or [],
            "message_snapshots": self.body.get("message_snapshots") or [],
            "flags": EPHEMERAL if self.private else 0,
        }


@dataclass(eq=False)
class Answer:
    """An interaction, and all that the bot has said in reply."""

    payload: dict
    started: float
    ack_seconds: float | None = None
    original: Message | None = None
    thinking: bool = False
    followups: list = field(default_factory=list)
    choices: list | None = None
    dialog: dict | None = None

    @property
    def messages(self):
        return [self.original] * bool(self.original and not self.thinking) + self.followups

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def buttons(self):
        return [label for message in self.messages for label in message.buttons]

    @property
    def options(self):
        return [label for message in self.messages for label in message.options]

    @property
    def files(self):
        return [file for message in self.messages for file in message.files]

    @property
    def private(self):
        return all(message.private for message in self.messages)

    @property
    def complete(self):
        """Discord marks no end of a reply, so this reads it as a person does."""
        if self.ack_seconds is None or self.thinking:
            return False
        contents = [message.body.get("content") or "" for message in self.messages] or [""]
        part = re.match(r"-# Part (\d+) of (\d+)", contents[-1])
        return not contents[0].endswith("…") and (not part or part[1] == part[2])
