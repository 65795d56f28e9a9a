import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.catalog import CALLABLE, COMMANDS
from bot.commands.parsing import parse_command
from bot.errors import BadInput
from bot.messages import Call

PERCY = Call.of("follow", name="Percy Liang", in_="cs.CL")


@pytest.mark.parametrize(
    "text",
    [
        "follow Percy Liang --in cs.CL",
        "FOLLOW  “Percy Liang” —in cs.CL",
        "follow ‘Percy Liang’ –IN=cs.CL",
        'follow --in="cs.CL" Percy Liang',
        "follow --in cs.CL Percy\u00a0Liang",
        "/papers follow Percy Liang -in cs.CL",
    ],
)
def test_every_way_of_typing_a_follow(text):
    assert parse_command(text) == PERCY


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("  ", Call("help")),
        ("--help", Call("help")),
        ("follow --help", Call.of("help", command="follow")),
        ("2501.19393v2 --json", Call.of("paper", id="2501.19393v2", json=True)),
        (
            "https://arxiv.org/abs/2501.19393",
            Call.of("paper", id="https://arxiv.org/abs/2501.19393"),
        ),
        ("confirm Wei Lan 2511.01234", Call.of("confirm", name="Wei Lan", id="2511.01234")),
        ("reject Wei", Call.of("reject", name="Wei")),
        (
            "follow Percy Liang --as Percy at Stanford --in cs.CL",
            Call.of("follow", name="Percy Liang", as_="Percy at Stanford", in_="cs.CL"),
        ),
        (
            "follow Cy O’Neil; Al 't Veld; Di Dell' Orto",
            Call.of("follow", name="Cy O'Neil; Al 't Veld; Di Dell' Orto"),
        ),
        ('follow "Ann Lee"; "Bo Fenn" --me', Call.of("follow", name="Ann Lee; Bo Fenn", me=True)),
        ("follow --anyone Ann Lee", Call.of("follow", name="Ann Lee", anyone=True)),
        ('follow --as "Our Ann" Ann Lee', Call.of("follow", name="Ann Lee", as_="Our Ann")),
        (
            'topic "test-time scaling" -survey -in',
            Call.of("topic", phrase="test-time scaling -survey -in"),
        ),
        (
            "topic Bose–Einstein — condensates",
            Call.of("topic", phrase="Bose–Einstein — condensates"),
        ),
        ('search "--page"', Call.of("search", words="--page")),
        ("search --page 2 tidal caches", Call.of("search", words="tidal caches", page="2")),
        ("topic --in cs.CL hep-th --in cs.AI", Call.of("topic", in_=["cs.CL hep-th", "cs.AI"])),
        ("topic --in cs.CL math reasoning", Call.of("topic", phrase="math reasoning", in_="cs.CL")),
        ("Percy Liang", Call.of("guess", text="Percy Liang")),
        ("sparse reward --page 2", Call.of("guess", text="sparse reward", page="2")),
        ("“tidal caches” -ebb", Call.of("guess", text='"tidal caches" -ebb')),
        ("""search 'a -"b c"'""", Call.of("search", words='a -"b c"')),
        ('search ti:"a b" -"c d"', Call.of("search", words='ti:"a b" -"c d"')),
        ('topic "a b" OR "c d"; "e"', Call.of("topic", phrase='"a b" OR "c d"; "e"')),
        ('topic "sink or swim"', Call.of("topic", phrase='"sink or swim"')),
        ("settings layout compact", Call.of("settings", change="layout compact")),
    ],
)
def test_commands_need_no_quotes(text, call):
    assert parse_command(text) == call


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_every_example_in_the_help_works(command):
    call = parse_command(command.example)
    assert call.command == command.name
    assert all(call.text(argument.name) for argument in command.arguments if argument.required)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("--anyone Percy Liang", "/papers help"),
        ("follow Ann Lee --anyon", "Did you mean --anyone? Usage: /papers follow NAME"),
        ("follow Ann Lee --in --me", "--in needs a value"),
        ("follow Ann Lee --as", "Example: /papers follow Percy Liang"),
        ("forget --yes=no", "--yes takes no value"),
        ("digest preview", "[--preview]"),
    ],
)
def test_a_mistake_is_answered_with_the_way_out(text, advice):
    with pytest.raises(BadInput) as caught:
        parse_command(text)
    assert advice in str(caught.value)


fragments = st.text(max_size=8) | st.sampled_from(
    [" ", " --in", " —me", " --as=", " --page ", '"', "'", "“", " -x", "2501.19393", ";", "\n"]
)


@given(st.sampled_from(["", *COMMANDS]), st.lists(fragments, max_size=10).map("".join))
def test_any_text_gives_a_call_of_the_catalog_or_one_line_of_advice(name, rest):
    try:
        call = parse_command(f"{name} {rest}")
    except BadInput as error:
        assert len(str(error).splitlines()) == 1
        return
    command = CALLABLE[call.command]
    assert set(call.values) <= {one.name for one in (*command.arguments, *command.options)}


@given(st.lists(st.from_regex(r"[^\W\d_]{1,6}(['.-][^\W\d_]{1,6})?", fullmatch=True), min_size=1))
def test_any_name_survives(words):
    name = " ".join(words)
    assert parse_command(f"follow {name} --anyone") == Call.of("follow", name=name, anyone=True)


@pytest.mark.parametrize(
    ("word", "usage"), [("unvote", "vote ID .--undo"), ("dequeue", "queue .*--remove")]
)
def test_a_guessed_command_before_an_id_is_no_search(word, usage):
    with pytest.raises(BadInput, match=usage):
        parse_command(f"{word} 2501.19393")
    assert parse_command(f"{word} operations").command == "guess"
