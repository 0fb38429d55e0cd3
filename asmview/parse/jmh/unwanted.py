"""Blanks out the reports of benchmarks that were not asked for, which are nearly all of a long log."""

import re
from collections.abc import Callable
from itertools import pairwise

from asmview.parse.paste.clean import with_line_feeds

Named = Callable[[str | None], bool]  # whether a benchmark is wanted, by its name

# The heading above a benchmark's reports, the two ends of one, and lines that no report holds.
_LANDMARK = re.compile(
    r'\n(?:Secondary result "(?P<benchmark>[\w$]++\.[\w$.]++):'
    r"|(?P<opening>PrintAssembly .*)|(?P<last_table>\.{4}\[Distribution by)"
    r"|# |Result|Secondary result|Benchmark)"
)


def without_unwanted(text: str, wanted: Named) -> str:
    """Every line keeps its number. A report keeps its two ends, and one that is cut short is left alone."""
    if wanted(None):  # Then no name was asked for.
        return text
    text = with_line_feeds(text)
    pieces, kept_from, benchmark = [], 0, None
    for mark, following in pairwise(_LANDMARK.finditer(text)):
        if not mark["opening"] and not mark["last_table"]:
            benchmark = mark["benchmark"]
        elif mark["opening"] and following["last_table"] and benchmark and not wanted(benchmark):
            pieces += [text[kept_from : mark.end()], "\n" * text.count("\n", mark.end(), following.start())]
            kept_from = following.start()
    return "".join([*pieces, text[kept_from:]])
