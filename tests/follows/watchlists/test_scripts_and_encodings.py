"""Names from other keyboards, in other scripts, and in other code pages."""

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.library import read_library
from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File
from tests.lab import paper


def names(content):
    found = read_watchlist(File("", content))
    return [wish.name for wish in (*found.offered, *(wish for _, wish in found.wishes))]


TYPED = [
    *(f"Xiaolan Tarn{mark}Tam Oakes" for mark in "；，、"),
    "Tarn，Xiaolan；Tam Oakes（MIT；Pier、Rock）",
    "Ｘｉａｏｌａｎ　Ｔａｒｎ【组长】、Tam Oakes，Example University",
    "谭晓岚 Xiaolan Tarn; Tam Oakes 欧克斯",
    "谭晓岚（Xiaolan Tarn）、オークス・タム Tam Oakes",
    "谭晓岚Xiaolan Tarn; Тэм Оукс / Tam Oakes",
    "탄 샤오란 - Xiaolan Tarn; Т. Оукс (Oakes, Tam)",
]


@pytest.mark.parametrize("typed", TYPED)
@pytest.mark.parametrize("form", ["{}", 'Name,Room\n"{}",1'])
def test_an_import_reads_other_keyboards_and_scripts(typed, form):
    assert names(form.format(typed).encode()) == ["Xiaolan Tarn", "Tam Oakes"]


async def test_follow_reads_them_too(offline_lab):
    lab = offline_lab
    assert "Following Xiaolan Tarn" in await lab.say(f"follow {TYPED[6]} --anyone")
    for typed in TYPED:
        assert "Already following Xiaolan Tarn (anyone of that name); Tam Oakes (" in await lab.say(
            f"follow {typed} --anyone"
        )
    await lab.feed(
        (paper(1, authors="Xiaolan Tarn"), "new"), (paper(2, authors="Tam Oakes"), "new")
    )
    assert len(await lab.digest()) == 2


@pytest.mark.parametrize("typed", ["谭晓岚", "谭晓岚 (Example University)", "谭晓岚（MIT）"])
def test_a_name_with_no_latin_spelling_stays(typed):
    assert names(typed.encode()) == ["谭晓岚"]


@pytest.mark.parametrize("form", ["Ada Quill\n{}", "Room,Name\n1,{}", "@misc{{a, author={{{}}}}}"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1250") for name in ("Łukasz Fenn", "Michał Fenn", "Ada Bąk", "Ada Kuźma")),
        ("Ada Košir", "iso8859-2"),
        ("Yaşar Fenn", "cp1250"),
        ("Иван Оукс", "cp1251"),
        ("René Fenn", "mac-roman"),
    ],
)
def test_another_code_page_is_refused_whole(form, name, encoding):
    with pytest.raises(BadInput, match="UTF-8"):
        names(form.format(name).encode(encoding))
    assert name in names(form.format(name).encode())


def test_a_library_in_another_code_page_is_refused_too():
    with pytest.raises(BadInput, match="UTF-8"):
        read_library(File("", "Title,Author\nTides,Michał Fenn".encode("cp1250")))


def test_signs_outside_the_names_of_a_western_file_do_no_harm():
    text = "Name,Note\nZoë Marén,£5 a m³\nMª Þórðardóttir,¿qué? 5µm\nSøren Fenn²,Kevlar®"
    assert names(text.encode("cp1252")) == ["Zoë Marén", "Mª Þórðardóttir", "Søren Fenn"]
