"""A command typed as one line of chat, read without a shell's need for quotes."""

import re
from collections import deque
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from bot.base.declarations import Command, Parameter, ParameterKind
from bot.commands.catalog import CALLABLE, COMMANDS, full_name
from bot.errors import BadInput
from bot.messages import Call
from bot.text.categories import parse_category
from bot.text.dois import parse_id
from bot.text.fillers import FILLERS, bare
from bot.text.folding import clip, one_line

PREFIX = "/papers"
_GUESS = CALLABLE["guess"]

_STRAIGHT = str.maketrans("“”„«»‘’", '"""""\'\'')
# Keyboards turn two hyphens into a dash. A quote counts only around whole words, which spares
# O'Neil and 't Hooft.
_TOKEN = re.compile(
    r"""(?:--|[—–]-?)(?P<option>[^\W\d][\w-]*)(?P<equals>=)?
      | "(?P<double>[^"]*)"(?P<after>[,;]?)(?!\S)
      | '(?P<single>[^\s;][^;]{0,200}?)'(?!\S)
      | (?P<word>\S+)""",
    re.VERBOSE,
)
_OPERATOR = re.compile(r"[,;:|*.]|\b(?:OR|or|AND|NOT)\b")
_GREETING = re.compile(
    r"(?:hi|hello|hey|start|help|\?|what (?:can|do) you do|who are you|how does (?:this|it) work)"
    r"(?: there| byline| me)?[\s!.?]*",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:thanks?(?: you)?|thx|ok(?:ay)?|great|cool|(?::[\w+-]+: ?){1,9})[\s!.]*", re.IGNORECASE
)
_SYNONYMS = {
    **dict.fromkeys(("add", "subscribe", "track", "watch"), "follow"),
    **dict.fromkeys(("delete", "remove", "unsubscribe"), "unfollow"),
    "cite": "bibtex",
    "bib": "bibtex",
    **dict.fromkeys(("+1", "upvote"), "vote"),
    "changed": "diff",
    "changes": "diff",
    "citation": "bibtex",
    "commands": "help",
    **dict.fromkeys(("reading", "club", "save"), "queue"),
    "different": "diff",
    "subscriptions": "list",
    "mute": "pause",
    "related": "similar",
    "stop": "pause",
    "unlink": "link",
}
# Commands as Discord names them, and as it did while they sat in the groups `lab` and `taste`.
_TWO_WORDS = {
    **{full_name(command): name for name, command in COMMANDS.items()},
    **{f"lab {name}": name for name in ("link", "queue", "vote", "present", "meeting", "read")},
    **{f"taste {name}": name for name in ("like", "similar", "history")},
    "taste show": "taste",
}


class _Token(NamedTuple):
    text: str
    option: bool = False
    quoted: bool = False
    equals: bool = False
    typed: str = ""  # with its double quotes, if it had any


def parse_command(text: str) -> Call:
    """Read a typed command, leaving its values unchecked. Other text is for `guess`."""
    tokens = deque(map(_token, _TOKEN.finditer(text.translate(_STRAIGHT))))
    if tokens and tokens[0].text.lower() == PREFIX:
        tokens.popleft()
    if not tokens or tokens[0] == _Token("help", option=True):
        return Call("help")
    command = _take_command(tokens)
    if _Token("help", option=True) in tokens:
        return Call.of("help", command=command.section and command.name)
    own = {option.name for option in command.options}
    if command is _GUESS and any(token.option and token.text not in own for token in tokens):
        meant = command_like(tokens[0].text.lower())
        advice = f"Did you mean {meant.name}?" if meant else f"{PREFIX} help lists them."
        raise BadInput(f"There is no command “{clip(tokens[0].text, 40)}”. {advice}")
    if tokens and not command.arguments:  # "pause until monday" needs no hyphens
        valued = [o.name for o in command.options if o.kind is not ParameterKind.FLAG]
        if tokens[0].text in valued:
            tokens[0] = _Token(tokens[0].text, option=True)
    if not command.excludes:
        tokens = deque(_with_one_hyphen(token, command) for token in tokens)

    said: list[_Token] = []
    values: dict[str, tuple[str, ...]] = {}
    while tokens:
        token = tokens.popleft()
        if not token.option:
            said += [token] if token.text else []
            continue
        option = _option(command, token)
        value = _take_value(command, option, tokens, early=bool(command.arguments and not said))
        earlier = values.get(option.name, ()) if option.kind is ParameterKind.MANY else ()
        values[option.name] = (*earlier, value)
    return Call(command.name, _arguments(command, _words(command, said)) | values)


def parse_message(text: str) -> Call | None:
    """Read a direct message as a command. Returns None for a thank-you."""
    if _COURTESY.fullmatch(text):
        return None
    return Call("help") if _GREETING.fullmatch(text) else parse_command(text)


def with_whole_values(command: Command, words: Sequence[str]) -> list[str]:
    """Join the shell words of each option's value. Raises BadInput if its end is unclear."""
    options = {f"--{option.name}": option for option in command.options}
    rest, whole, early = deque(words), [], bool(command.arguments)
    while rest and rest[0] != "--":
        whole.append(word := rest.popleft())
        name, equals, value = word.partition("=")
        if name != "--to" and name not in options:
            early = early and word.startswith("-") and word != "-"
            continue
        option = options.get(name)
        if (option and option.kind is ParameterKind.FLAG) or not (equals or rest):
            continue
        value = value if equals else rest.popleft()
        if option and value:
            following = list(takewhile(lambda word: not word.startswith("-"), rest))
            for _ in range(_further_words(command, option, value, following, early)):
                value += f" {rest.popleft()}"
        whole[-1:] = [name, value]
    return [*whole, *rest]


def _further_words(
    command: Command, option: Parameter, value: str, following: list[str], early: bool
) -> int:
    """Count the shell words after a value that belong to it."""
    # A word with a space was quoted, and a date such as 7d is whole.
    quoted = " " in value or (option.name == "since" and value[0].isdigit())
    if early and option.kind is ParameterKind.TEXT and not option.choices and not quoted:
        if len(following) == 1 and (command.takes_file or command.arguments[0].required):
            return 0
        if following and command.arguments[0].required:
            raise BadInput(
                f"It is unclear where the value of --{option.name} ends. Put the option last, or "
                f"put quotes around its value, and around each name, if it has several words."
            )
    tokens = deque([_Token(value, quoted=quoted), *map(_Token, following)])
    _take_value(command, option, tokens, early)
    return len(following) - len(tokens)


def usage(command: Command) -> str:
    arguments = [p.name.upper() if p.required else f"[{p.name.upper()}]" for p in command.arguments]
    options = [
        f"[--{p.name}]"
        if p.kind is ParameterKind.FLAG
        else f"[--{p.name} {'|'.join(p.choices) or '…'}]"
        for p in command.options
    ]
    return " ".join([PREFIX, command.name, *arguments, *options])


def _token(found: re.Match[str]) -> _Token:
    if found["option"]:
        return _Token(found["option"].lower(), option=True, equals=bool(found["equals"]))
    if found["word"]:
        return _Token(found["word"])
    inside = found["single"] or found["double"] + found["after"]
    typed = one_line(found[0]) if found["double"] else ""
    return _Token(one_line(inside), quoted=True, typed=typed)


def _words(command: Command, said: list[_Token]) -> list[str]:
    """Return the argument's words. A query keeps its double quotes, unless they only wrap it."""
    wanted = [token for token in said if token.quoted or not token.text.startswith("-")]
    if not command.excludes or (len(wanted) == 1 and _needs_no_quotes(command, wanted[0].text)):
        return [token.text for token in said]
    return [token.typed or token.text for token in said]


def _needs_no_quotes(command: Command, text: str) -> bool:
    """Whether quotes add nothing: a topic is a phrase anyway, and `unfollow` takes a name."""
    is_phrase = command.name == "topic" and not _OPERATOR.search(text)
    return is_phrase or command.name == "unfollow" or text.startswith("--")


def _with_one_hyphen(token: _Token, command: Command) -> _Token:
    if not token.quoted and any(token.text == f"-{option.name}" for option in command.options):
        return _Token(token.text[1:], option=True)
    return token


def _take_command(tokens: deque[_Token]) -> Command:
    first = tokens[0].text
    two_words = f"{first} {tokens[1].text}".lower() if len(tokens) > 1 else ""
    if name := _TWO_WORDS.get(two_words.removeprefix("/")):
        tokens.popleft()
        tokens.popleft()
        return COMMANDS[name]
    if command := COMMANDS.get(first.lower()):
        if _fits(command, [token.text for token in takewhile(lambda t: not t.option, tokens)][1:]):
            tokens.popleft()
            return command
    elif all(token.option or parse_id(token.text) for token in tokens) and parse_id(first):
        return COMMANDS["paper"]
    elif (undone := COMMANDS.get(re.sub("^(?:un|de)", "", first))) and parse_id(tokens[-1].text):
        raise _misuse(undone, f"There is no command “{first}”.")  # its usage shows the option
    elif tokens[0].option:
        raise BadInput(f"There is no command “{clip(first, 40)}”. {PREFIX} help lists them all.")
    return _GUESS


def _fits(command: Command, words: list[str]) -> bool:
    """Whether the words can be the command's own. "List decoding" is a subject."""
    if command.name == "help":
        return len(words) < 2 or " ".join(words).lower() in _TWO_WORDS
    if command.name == "why" and words and bare(words[0]) in FILLERS:  # a question
        return False
    options = [option.name for option in command.options]
    return bool(command.arguments) or not words or words[0].lstrip("-") in options


def command_like(word: str, *, slips: bool = True) -> Command | None:
    """Return the command that a word names, in any form, or by a synonym, or with one slip."""
    from rapidfuzz.distance import OSA

    for form in (word, *map(word.removesuffix, ("s", "d", "ed", "ing"))):
        if command := COMMANDS.get(_SYNONYMS.get(form, form)):
            return command
    near = (name for name in COMMANDS if slips and len(word) > 3 and name[0] == word[0])
    return next((COMMANDS[name] for name in near if OSA.distance(word[:40], name) == 1), None)


def _option(command: Command, token: _Token) -> Parameter:
    options = {option.name: option for option in command.options}
    option = options.get(token.text)
    if option is None:
        close = get_close_matches(token.text[:40], options, n=1)
        hint = f" Did you mean --{close[0]}?" if close else ""
        raise _misuse(command, f"{command.name} has no option --{clip(token.text, 40)}.{hint}")
    if option.kind is ParameterKind.FLAG and token.equals:
        raise _misuse(command, f"--{option.name} takes no value.")
    return option


def _take_value(command: Command, option: Parameter, tokens: deque[_Token], early: bool) -> str:
    """Take a value: up to the next option, unless the argument is still to come (`early`)."""
    if option.kind is ParameterKind.FLAG:
        return "1"
    if not tokens or tokens[0].option or not tokens[0].text:
        raise _misuse(command, f"--{option.name} needs a value.")
    taken = [tokens.popleft()]
    if option.kind is ParameterKind.NUMBER or option.choices:
        return taken[0].text
    while tokens and not tokens[0].option:
        if early and option.kind is ParameterKind.MANY:
            if not (taken[-1].text.endswith(",") or _is_id_or_category(tokens[0].text)):
                break
        elif early and taken[0].quoted:
            break
        taken.append(tokens.popleft())
    return " ".join(token.text for token in taken).strip()


def _is_id_or_category(word: str) -> bool:
    word = word.rstrip(",")
    if word.isalpha():  # "math" and "physics" are archives, but likelier the start of a phrase
        return False
    try:
        return bool(parse_id(word) or parse_category(word))
    except BadInput:
        return False


def _arguments(command: Command, words: list[str]) -> dict[str, tuple[str, ...]]:
    if not words:
        return {}
    if not command.arguments:
        raise _misuse(command, f"{command.name} does not take “{clip(' '.join(words), 40)}”.")
    first, *later = command.arguments
    if later and later[-1].multiline:  # a sentence, which takes the rest in place of the first
        words = [*words[: len(later)], " ".join(words[len(later) :])]
    if len(words) == len(later) == 1 and later[0].name == "id" and parse_id(words[0]):
        return {"id": (words[0],)}  # so it is the name that is missing
    cut = max(1, len(words) - len(later))
    rest = {argument.name: (word,) for argument, word in zip(later, words[cut:], strict=False)}
    return {first.name: (" ".join(words[:cut]),), **rest}


def _misuse(command: Command, problem: str) -> BadInput:
    return BadInput(f"{problem} Usage: {usage(command)}. Example: {PREFIX} {command.example}")
