"""Undoes what a spreadsheet does to a row of perf stat -x: padding, quotes, and its own number formats."""

import re

from asmview.parse.numbers import amount, decimal
from asmview.parse.scores.words import cells_of

_NUMBER = r"[0-9]++(?:[.,' ][0-9]++)*+(?:[eE][+-]?[0-9]{1,2})?"
# The cells of a row, with a tab after each. It does not fit where perf's decimal comma has split them.
_ROW = (
    r"(?:(?P<time>[0-9]++[.,][0-9]++)\t)?(?P<part>(?:[^\t0-9<][^\t]*+\t){1,2}(?:[0-9]++\t)??)?"
    rf"(?P<value>{_NUMBER}|<not \w++>)\t(?P<event>[A-Za-z]*+\t[A-Za-z_][^\t]*+\t(?:[A-Za-z_/][^\t]*+\t)?)"
    rf"(?:(?P<noise>{_NUMBER}) ?%\t)?"
    rf"(?:{_NUMBER}\t(?P<running>{_NUMBER})\t(?:(?P<metric>{_NUMBER})\t(?P<unit>[^\t0-9][^\t]*+))?)?\t*+"
)
_GROUPED = r"[1-9][0-9]{0,2}(?:[.,' ][0-9]{3})++(?:[.,][0-9]++)?"
_DELIMITERS = ";\t|,"


def as_printed(text: str) -> str:
    """The row as perf prints it with -x';'. Any other text stays as it is."""
    rows = ("\t".join(cells_of(text, each)) + "\t" for each in _DELIMITERS if text.count(each) > 1)
    row = next(filter(None, (re.fullmatch(_ROW, each) for each in rows)), None)
    try:
        return ";".join(_cells(row)) if row else text
    except ValueError:
        return text


def _cells(row: re.Match[str]) -> list[str]:
    cells = [f"{decimal(row['time']):.9f}"] if row["time"] else []
    cells += [*(row["part"] or "").split("\t")[:-1], _count(row["value"]), *row["event"].split("\t")[:-1]]
    if row["noise"]:
        cells.append(f"{decimal(row['noise']):.2f}%")
    if row["running"]:  # The run time before it is of no use.
        cells += ["0", f"{decimal(row['running']):.2f}"]
    if row["metric"]:
        cells += [f"{decimal(row['metric']):.3f}", row["unit"]]
    return cells


def _count(text: str) -> str:
    if re.fullmatch(_GROUPED, text):
        return f"{amount(text):.2f}"
    return f"{decimal(text):.2f}" if re.search("[0-9][eE]", text) else text
