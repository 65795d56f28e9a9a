"""A command typed as one line of chat, read without a shell's need for quotes."""

import re
from collections import deque
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from bot.base.declarations import Command, Parameter, ParameterKind
from bot.commands.arguments import is_link
from bot.commands.catalog import COMMANDS, full_name
from bot.errors import BadInput
from bot.messages import Call
from bot.text.categories import parse_category
from bot.text.dois import parse_id
from bot.text.folding import clip, one_line

PREFIX = "/papers"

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
_SYNONYMS = {
    **dict.fromkeys(("add", "subscribe", "track", "watch"), "follow"),
    **dict.fromkeys(("delete", "remove", "unsubscribe"), "unfollow"),
    "cite": "bibtex",
    "find": "search",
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
    """Read a typed command, leaving its values unchecked. Raises BadInput for an unknown name."""
    tokens = deque(map(_token, _TOKEN.finditer(text.translate(_STRAIGHT))))
    if tokens and tokens[0].text.lower() == PREFIX:
        tokens.popleft()
    if not tokens:
        return Call("help")
    command = _take_command(tokens)
    if _Token("help", option=True) in tokens:
        return Call.of("help", command=command.name)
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
    if first.lower() in COMMANDS:
        return COMMANDS[tokens.popleft().text.lower()]
    whole = " ".join(token.text for token in tokens)
    if parse_id(first) or parse_id(whole) or (whole == first and is_link(first)):
        return COMMANDS["paper"]
    meant = _misspelt(first) if not tokens[0].quoted else None
    problem = f"There is no command “{clip(first, 40)}”."
    if meant is None and not tokens[0].option:
        # `unvote ID` is no search. The usage shows the option that does it.
        about_paper = len(tokens) == 2 and parse_id(tokens[1].text)
        if close := about_paper and get_close_matches(first[:40].lower(), COMMANDS, 1, 0.7):
            raise _misuse(COMMANDS[close[0]], problem)
        return COMMANDS["search"]
    if meant is None:
        raise BadInput(f"{problem} {PREFIX} help lists them all.")
    raise BadInput(
        f"{problem} Did you mean {meant.name}? Example: {PREFIX} {meant.example}. "
        f"To look for the words, begin with {PREFIX} search."
    )


def _misspelt(word: str) -> Command | None:
    """Return the command that the word is a synonym or a typo of. "Sparse" is not `pause`."""
    from rapidfuzz.distance import OSA

    word = word.lower()[:40].removesuffix("ing") if len(word) > 8 else word.lower()
    name = min((*COMMANDS, *_SYNONYMS), key=lambda name: OSA.distance(word, name))
    slips = 0 if len(word) < 3 or word[0] != name[0] else 1
    return COMMANDS[_SYNONYMS.get(name, name)] if OSA.distance(word, name) <= slips else None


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
    cut = max(1, len(words) - len(later))
    rest = {argument.name: (word,) for argument, word in zip(later, words[cut:], strict=False)}
    return {first.name: (" ".join(words[:cut]),), **rest}


def _misuse(command: Command, problem: str) -> BadInput:
    return BadInput(f"{problem} Usage: {usage(command)}. Example: {PREFIX} {command.example}")
