import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.papers.revisions.wording import word_diff


def marked(old, new):
    return "".join(
        f"[-{span.text}]" if span.strike else f"[+{span.text}]" if span.bold else span.text
        for span in word_diff(old, new)
    )


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (
            "We test 3 small models.",
            "We test 12 large models.",
            "We test [-3 small] [+12 large] models.",
        ),
        ("Tides rise.", "Tides rise. Code is public.", "Tides rise. [+Code is public.]"),
        ("Sadly tides rise", "tides rise", "[-Sadly] tides rise"),
        ("", "New text", "[+New text]"),
        ("", "", ""),
        ("L\\'evy  walks,\npre-trained", "Lévy Walks, pre trained", "Lévy Walks, pre trained"),
        ("a gain of 1.5 points", "a gain of 15 points", "a gain of [-1.5] [+15] points"),
        (
            "We map slow tides of the cold sea today",
            "We count tall trees of the old forest today",
            "We [-map slow tides of the cold sea] [+count tall trees of the old forest] today",
        ),
        ("one b c d five", "six b c d ten", "[-one] [+six] b c d [-five] [+ten]"),
    ],
)
def test_it_marks_whole_runs_of_words(old, new, shown):
    assert marked(old, new) == shown


WORDS = st.lists(st.sampled_from(["we", "show", "the", "tide", "moon", "rises"]), max_size=25)


@given(WORDS, WORDS)
def test_both_texts_can_be_read_from_the_diff(old, new):
    spans = word_diff(" ".join(old), " ".join(new))
    assert "".join(span.text for span in spans if not span.bold).split() == old
    assert "".join(span.text for span in spans if not span.strike).split() == new
    assert all(span.text == span.text.strip() != "" for span in spans if span.bold or span.strike)
