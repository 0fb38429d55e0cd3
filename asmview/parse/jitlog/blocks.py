"""Reads and searches a file by blocks, since HotSpot's log can be too large to hold."""

import os
import re
from collections.abc import Iterator
from typing import IO

_BLOCK_BYTES = 1 << 18  # Most listings and tasks end within one.
_LONGEST_MATCH_BYTES = 1 << 13  # twice the longest tag that is looked for


class BlockFile:
    """A span is a range of offsets. The file has to stay open."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)
        self._first_lines = [1]  # of each block, as far as they are counted

    def read(self, start: int, stop: int) -> bytes:
        self._file.seek(start)
        return self._file.read(max(0, stop - start))

    def blocks(self, span: range) -> Iterator[bytes]:
        for start in span[::_BLOCK_BYTES]:
            yield self.read(start, min(start + _BLOCK_BYTES, span.stop))

    def matches(
        self, pattern: re.Pattern[bytes], start: int = 0, stop: int | None = None
    ) -> Iterator[tuple[int, re.Match[bytes]]]:
        """Each with its offset in the file."""
        stop = self.size if stop is None else stop
        for offset in range(start, stop, _BLOCK_BYTES):
            data = self.read(offset, min(offset + _BLOCK_BYTES + _LONGEST_MATCH_BYTES, stop))
            for found in pattern.finditer(data):
                if found.start() < _BLOCK_BYTES:  # The others belong to the next block.
                    yield offset + found.start(), found

    def find(self, pattern: re.Pattern[bytes], start: int, stop: int | None = None) -> int | None:
        """The offset of the first match."""
        return next((offset for offset, _ in self.matches(pattern, start, stop)), None)

    def line_start(self, offset: int) -> int:
        start = max(0, offset - _LONGEST_MATCH_BYTES)
        return start + self.read(start, offset).rfind(b"\n") + 1

    def line_ends_in(self, span: range) -> int:
        return sum(block.count(b"\n") for block in self.blocks(span))

    def line_at(self, offset: int) -> int:
        """The number of the line that holds it."""
        place = offset // _BLOCK_BYTES
        for block in self.blocks(range((len(self._first_lines) - 1) * _BLOCK_BYTES, place * _BLOCK_BYTES)):
            self._first_lines.append(self._first_lines[-1] + block.count(b"\n"))
        return self._first_lines[place] + self.line_ends_in(range(place * _BLOCK_BYTES, offset))
