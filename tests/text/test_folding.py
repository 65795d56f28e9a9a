from bot.text.folding import clip, fold, one_line, plural, printable, words


def test_folding_drops_case_and_accents():
    assert fold("Søren Łoś, Weiß-Yıldız Đ.") == "soren los, weiss-yildiz d."
    assert words("Zoë's A-1") == ["zoe", "s", "a", "1"]


def test_clipping_prefers_a_word_boundary():
    assert [clip("one two, three", n) for n in (14, 10, 3, 0)] == [
        "one two, three",
        "one two…",
        "on…",
        "",
    ]


def test_counts():
    assert (plural(1, "paper"), plural(2000, "entry", "entries")) == ("1 paper", "2,000 entries")


def test_cleaning_drops_what_is_invisible_but_the_joiners():
    text = " a\x1b[31m\tb\r\n\u202ec\u200b\x00\ud800\U000e0041\u2028d\u200ce\xa0"
    assert printable(text) == " a[31m b  c d\u200ce "
    assert one_line(text) == "a b c d\u200ce"
