from itertools import chain, repeat

import pytest
from support import SAMPLES

from asmview import AsmviewError
from asmview.sources.java import SourceTree
from asmview.sources.text import MOST_BYTES, decode, read_file
from asmview.text import LONGEST_LINE


def test_an_endless_line_is_refused():
    with pytest.raises(AsmviewError, match="limit of 100,000 characters"):
        decode("test", chain([b"short\n"], repeat(b"x" * 1000)))


def test_a_line_at_the_limit_is_read():
    text = f"a\n{'│' * LONGEST_LINE}\nb"

    assert decode("test", [text.encode()]).text == text


def test_endless_input_is_refused():
    with pytest.raises(AsmviewError, match="limit of 100 MB"):
        decode("test", repeat(b"a line\n" * 9000))


def test_a_large_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MOST_BYTES + 1)

    with pytest.raises(AsmviewError, match="limit of 100 MB"):
        read_file(str(tmp_path / "large"))


def test_source_must_be_of_the_same_package():
    tree = SourceTree(SAMPLES)

    assert tree.line("demo.Blend$Tint::brightness", 26) == "return red + green + blue;"
    assert tree.line("other.Blend::fill", 26) is None
