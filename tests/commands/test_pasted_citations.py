"""A pasted citation stands for its one paper, but a list with a mistyped id does not."""

import pytest

from bot.commands.arguments import cited_in
from bot.text.ids import Ref


@pytest.mark.parametrize(
    "text",
    [
        "2501.19393 2501.193",
        "2501.19393 2501.19",
        "2501.19393 2501.l9394",
        "2501.19393 2513.19394",
        "2501.19393 250.19394",
        "2501.19393,2501.193",
        "2501.19393；2501.193",
        "2501.19393 (2501.193)",
        "arXiv:2501.19393 arXiv:2501.193",
        "2501.19393 https://arxiv.org/abs/2501.193",
    ],
)
def test_a_mistyped_id_is_not_dropped_in_silence(text):
    assert cited_in(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Quill, A. The 1420.405 MHz line. arXiv:2501.19393",
        "Quill, A. Tides. ACL, 2023.acl-long.12, arXiv:2501.19393",
        "Quill A, 2010.Tidal caches. arXiv:2501.19393",
        "Quill, A. Tides. arXiv:2501.19393, doi:10.1016/j.tide.2012.10551",
    ],
)
def test_other_numbers_do_not_spoil_a_citation(text):
    assert cited_in(text) == Ref("2501.19393")
