"""Searching a file by blocks."""

import io
import re

import pytest

from asmview.parse.jitlog import blocks


@pytest.mark.parametrize("size", [1, 4, 7, 100])
def test_each_match_is_found_once_and_whole_on_its_line(monkeypatch, size):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", size)
    file = blocks.BlockFile(io.BytesIO(b"<12>\n\nab <345>\n<6>"))

    found = [(at, file.line_at(at), tag[1]) for at, tag in file.matches(re.compile(rb"<([0-9]+)>"))]

    assert found == [(0, 1, b"12"), (9, 3, b"345"), (15, 4, b"6")]
