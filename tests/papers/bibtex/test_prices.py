"""A price in a title pairs with no other dollar sign, on the card or in BibTeX."""

import pytest

from bot.papers.bibtex.titles import typeset
from bot.text.tex import readable


@pytest.mark.parametrize(
    ("title", "shown", "written"),
    [
        ("$5 for $O(n)$", "$5 for O(n)", r"\$5 for $O(n)$"),
        ("$5 or $10: $n^2$ steps", "$5 or $10: n² steps", r"\$5 or \$10: $n^2$ steps"),
        ("$5-$10 for $n$", "$5-$10 for n", r"\$5-\$10 for $n$"),
        ("A $100 ($n$-bit) Chip", "A $100 (n-bit) Chip", r"A \$100 ($n$-bit) Chip"),
        ("A $5 Probe at 10$^3$ Hz", "A $5 Probe at 10³ Hz", r"A \$5 Probe at 10$^3$ Hz"),
        (r"$2\times $2 Games", "2×2 Games", r"$2\times $2 Games"),
        ("$2 + 2$ and $3$D", "2 + 2 and 3D", "$2 + 2$ and $3$D"),
    ],
)
def test_prices_and_formulas_are_kept_apart(title, shown, written):
    assert (readable(title), typeset(title)) == (shown, written)
