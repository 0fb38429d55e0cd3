"""Pieces of listings in one message, which may be of one run or of several."""

import pytest
from support import RULE, analysis_of


def code(share, address):
    return f"{share:6.2f}%  {address:#018x}: mov 0xc(%rsi),%eax\n         {address + 3:#018x}: retq\n"


def titled(share, address, method="rate"):
    return f"c2, level 4, shop.Tax::{method}, version 611\n\n{code(share, address)}"


def numbered(number, share, address, method):
    region = titled(share, address, method)
    return (
        f"....[Hottest Region {number}]{RULE}\n{region}{RULE}\n{share:6.2f}%  <total for region {number}>\n"
    )


def runs(first, second):
    profiles = analysis_of(f"with one class\n\n{first}\nwith three\n\n{second}").profiles
    return [(each.trial.label, sum(sample.share for sample in each.samples)) for each in profiles]


@pytest.mark.parametrize(
    ("first", "second", "shares"),
    [
        (titled(72, 0x11B3402C0), titled(66, 0x124A71660), (72, 66)),
        (titled(30, 0x11B3402C0), titled(20, 0x124A71660), (30, 20)),
        (titled(72, 0x11B3402C0), titled(66, 0x11B3402C0), (72, 66)),
        (titled(72, 0x11B3402C0), titled(66, 0x11B3502C0, "other"), (72, 66)),
        (titled(30, 0x7F001B3402C0), titled(20, 0x7FA01B3402C0, "other"), (30, 20)),
        (code(72, 0x11B3402C0), code(66, 0x11B3402E0), (72, 66)),
        (numbered(1, 72, 0x11B3402C0, "rate"), numbered(2, 66, 0x11B3502C0, "other"), (72, 66)),
    ],
    ids=["both", "one method twice", "one address", "over 100%", "far apart", "no titles", "headings"],
)
def test_pieces_that_cannot_be_of_one_run_are_two(first, second, shares):
    assert runs(first, second) == list(zip(("with one class", "with three"), shares, strict=True))


@pytest.mark.parametrize(
    ("second", "total"),
    [(titled(20, 0x11B4402C0, "other"), 92), (titled(20, 0x11B340400), 92), (titled(72, 0x11B3402C0), 72)],
    ids=["another method", "the same compilation", "the same lines"],
)
def test_pieces_that_fit_together_are_one_run(second, total):
    assert runs(titled(72, 0x11B3402C0), second) == [("with one class", total)]
