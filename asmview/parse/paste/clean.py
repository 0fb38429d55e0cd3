"""Undoes the damage of pasting. Every line keeps its number."""

import re
from collections import Counter
from html import unescape

from asmview.text import without_controls

_COLOUR = re.compile(r"(?:\x1b|\^\[|␛)\[[0-9;?]*+[A-Za-z]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)")
_ENTITY = re.compile(
    r"&(?:amp;)*(?P<name>lt|gt|amp|apos|quot|nbsp|plusmn|middot|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});"
)
_LOOKALIKES = {
    "\xa0": " ",
    "\u202f": " ",
    "\u2007": " ",
    "\u2009": " ",
    "\u200b": "",
    "\ufeff": "",
    "…": "...",
}
_ASCII = b"\t\n" + bytes(range(ord(" "), ord("~") + 1))
# A chat lets a fence share its line with the text.
_INLINE_FENCE = re.compile(r"^```(?![\w+-]* *$)|(?<=[^`\n])```+ *$", re.MULTILINE)

# Whatever stands before one of these on its line is a prefix.
_HEADINGS = (
    r"\[Hottest (?<=\.\[Hottest )",
    "# (?:JMH |Benchmark: )",
    'Secondary result "',
    "--- Execution profile",
    "Perf(?:ormance counter stats | stats:)",
    r"Benchmark ++(?:\(\w++\) ++)*+Mode ",
    r'"primaryMetric" *+: *+\{ *+\n',
)
# A fragment has no heading, so there a prefix is what most of these lines have in common.
_FRAGMENT_LINE = re.compile(
    r"(?<!\S)(?:[0-9]{0,3}[.,][0-9]{2}%\s|0x[0-9a-f]++:\s|;\*|; - |[╭╰│↘↗╵]|<not \w++>|[0-9]++\.[0-9]{9}[\s,]"
    r'|\{"|\S{1,16}-[0-9]++ ++[0-9<]'
    r"|(?:CPU|[SN])[0-9][0-9A-Z-]*+ ++[0-9<]|[0-9][0-9.,]*+(?: [0-9]{3}[0-9.,]*+){0,6}+"
    r" ++(?:msec|seconds|cycles|instructions|branch|page-|context-)|[0-9.]++,\w*+,[a-z])"
)
# A score or a parameter can look like the start of such a line, but what stands before it is no prefix.
_SCORE_ROW = re.compile(r"[\s|,;\"](?:thrpt|avgt|sample|ss)[\s|,;\"]")
_NEXT_LINE = re.compile(r"\n\s*+(.{1,300})")
_MOST_PREFIXES = 8  # Each is tried on every line. A CI log has one for each of a few steps.
_LONGEST_PREFIX_CHARS = 200  # enough for a job's name, a step's name and a timestamp


def clean(text: str) -> str:
    text = plain(text)
    if "`" in text:
        text = _INLINE_FENCE.sub("", text)
    return _without_prefixes(text)


def plain(text: str) -> str:
    """With one kind of line end, and without colours, entities or control characters."""
    text = with_line_feeds(text)
    if "\x1b" in text or "␛" in text or "^" in text:
        text = _COLOUR.sub("", text)
    text = _ENTITY.sub(lambda entity: _character(entity["name"]), text)
    # These are a small part of a log, so they are far quicker to search than all of it.
    unusual = text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
    for lookalike, meant in _LOOKALIKES.items():
        text = text.replace(lookalike, meant) if lookalike in unusual else text
    return text if without_controls(unusual) == unusual else without_controls(text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _character(entity: str) -> str:
    return unescape(f"&{entity};").replace("\n", " ")


def _without_prefixes(text: str) -> str:
    """Less the text that a tool or a quotation put before every line, or a list's marker before a heading."""
    # One search for each is several times faster than one for all.
    headings = sorted(found.start() for heading in _HEADINGS for found in re.finditer(heading, text))
    shapes: Counter[str] = Counter()
    pieces, end = [], 0
    for start in headings:
        prefix = _before(text, start)
        prefix = prefix.rstrip(".") if text[start] == "[" else prefix
        shape, following = _shape(prefix), _NEXT_LINE.search(text, start)
        if not shape or not following or re.match(shape, following[1]):
            shapes[shape] += 1
        elif (first := text.rfind("\n", 0, start) + 1) >= end:
            pieces.append(text[end:first])
            end = first + len(prefix)
    text = "".join(pieces) + text[end:]
    if not headings:
        starts = (
            x for x in map(_FRAGMENT_LINE.search, text.split("\n")) if x and not _SCORE_ROW.search(x.string)
        )
        shapes = Counter(
            _shape(x.string[: x.start()][: _LONGEST_PREFIX_CHARS + 1].rstrip(".")) for x in starts
        )
        shapes = Counter({x: count for x, count in shapes.items() if count > max(1, shapes.total() / 2)})
    prefixes = sorted((x for x, _ in shapes.most_common(_MOST_PREFIXES) if x), key=len, reverse=True)
    return re.sub(f"^(?:{'|'.join(prefixes)}) ?", "", text, flags=re.MULTILINE) if prefixes else text


def _before(text: str, position: int) -> str:
    return text[max(0, position - _LONGEST_PREFIX_CHARS - 1) : position].rpartition("\n")[2]


def _shape(prefix: str) -> str:
    """A pattern for a prefix whose numbers may change, as in a timestamp."""
    if len(prefix) > _LONGEST_PREFIX_CHARS or not prefix.strip(". \t"):
        return ""
    parts = re.split(r"([0-9]+|\s+)", prefix.strip())
    shapes = (
        "[0-9]++" if part.isdigit() else "[ \t]++" if part.isspace() else re.escape(part) for part in parts
    )
    return "[ \t]*+" + "".join(shapes)
