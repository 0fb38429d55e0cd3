"""A document as one self-contained page."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import count, groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from asmview.render import charts
from asmview.render.document import (
    OUTCOME_TONES,
    Block,
    Bullets,
    Claim,
    Code,
    Document,
    FlameGraph,
    Heading,
    Key,
    Paragraph,
    Section,
    SideBySide,
    Table,
)
from asmview.render.listings import heat_level
from asmview.render.names import Names
from asmview.render.tables import used_columns
from asmview.units import NANOSECONDS, time_unit

_PAGE = Path(__file__).with_name("page")
_STYLES = ("page.css", "code.css", "pictures.css", "media.css")
_SCRIPTS = (
    "state.js",
    "search.js",
    "selection.js",
    "labels.js",
    "frames.js",
    "flames.js",
    "overview.js",
    "page.js",
)
_MOST_UNFOLDED = 4  # sections; of more, each is folded
_SHARE_DECIMALS = 4  # of a percent, so that thousands of frames still add up
_FLAG = re.compile(r"((?<!\S)'?--?[A-Za-z]\S*)")
_METHOD = re.compile(r"(?<=\w::)")
_BREAK = re.compile(r"(?<=::)|(?<=[./_$])(?=[A-Za-z])|(?<=[a-z]{4})(?=[A-Z][a-z]{3})")


class _Links:
    """Short tokens for one section's keys and controls, so that no text of a report ends up in a selector."""

    def __init__(self, anchor: str, section: Section) -> None:
        keys = dict.fromkeys(key for block in section.blocks for own in _keys_in(block) for key in own)
        self.anchor, self._controls = anchor, count()
        self._tokens = {key: f"{anchor}.k{place}" for place, key in enumerate(keys)}

    def tokens(self, keys: Iterable[Key]) -> str:
        """Of those that lead somewhere."""
        return " ".join(filter(None, map(self._tokens.get, keys)))

    def new_id(self) -> str:
        return f"{self.anchor}.{next(self._controls)}"


def _keys_in(block: Block) -> Iterator[Iterable[Key]]:
    if isinstance(block, Table):
        yield from block.row_keys
    elif isinstance(block, Code):
        yield from (line.keys for line in block.lines)
    elif isinstance(block, SideBySide):
        yield from (line.keys for row in block.rows for line in (row.a, row.b) if line)
    elif isinstance(block, FlameGraph):
        yield from (flame.keys for flame in block.flames)


def _packed(text: str) -> str:
    """Listings shrink to a tenth, and cost a browser nothing until it unpacks them."""
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _runs_of(blocks: list[Block]) -> Iterator[tuple[bool, list[Block]]]:
    """Runs of blocks, and whether each is part of the answer, which paper has of a closed benchmark too."""

    def is_answer(place: int) -> bool:
        block = blocks[place]
        if isinstance(block, Heading):
            return place + 1 < len(blocks) and is_answer(place + 1)
        return isinstance(block, Claim | Bullets) or (isinstance(block, Paragraph) and block.tone != "dim")

    return ((own, [blocks[at] for at in places]) for own, places in groupby(range(len(blocks)), is_answer))


def _names_in(section: Section) -> str:
    """Those of its tables, for the filter, which cannot look into what is packed."""
    tables = (block for block in section.blocks if isinstance(block, Table))
    cells = (each for table in tables for row in table.rows for each in zip(table.columns, row, strict=True))
    return " ".join(dict.fromkeys(cell.text for column, cell in cells if column.kind == "name"))


def _graph_data(graph: FlameGraph, links: _Links, bare: Callable[[str], str]) -> str:
    """Packed JSON for flames.js. Names and remarks repeat, which the packing takes care of."""
    unit = time_unit(100 * max(price or 0 for price in graph.prices))
    frames = [
        [
            *(x.name, bare(x.name), x.depth, x.colour, round(x.strength, 2), x.remark),
            *([abs(round(share, _SHARE_DECIMALS)) for share in shares] for shares in (x.totals, x.owns)),
            links.tokens(x.keys),
            [links.tokens([key]) for key in x.selects],
        ]
        for x in graph.flames
    ]
    prices = [price and price / NANOSECONDS[unit] for price in graph.prices]
    return _packed(json.dumps({"unit": unit, "prices": prices, "isWhole": graph.is_whole, "frames": frames}))


def _breakable(name: str) -> Markup:
    """On a narrow screen, a name breaks between its words."""
    return Markup("<wbr>").join(_BREAK.split(name))


def _prose(text: str) -> Markup:
    """A browser would break -XX:+UseZGC after its hyphen, and a long name within a word."""
    return Markup().join(
        Markup('<span class="flag">{}</span>').format(x) if at % 2 else Markup("<wbr>").join(_METHOD.split(x))
        for at, x in enumerate(_FLAG.split(text))
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        heat=heat_level,
        kind=lambda block: type(block).__name__,
        breakable=_breakable,
        prose=_prose,
        packed=_packed,
        runs=_runs_of,
        names=_names_in,
        graph_data=_graph_data,
    )
    environment.globals.update(charts=charts, used_columns=used_columns, outcome_tones=OUTCOME_TONES)
    return environment.get_template("page.html")


def html(document: Document) -> str:
    style, script = (
        "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in files)
        for files in (_STYLES, _SCRIPTS)
    )
    # The page's policy lets this one script run, and nothing load.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    names = Names(document.names)
    links = [_Links(each.anchor or f"part{place}", each) for place, each in enumerate(document.sections)]
    return _template().render(
        document=document,
        sections=zip(document.sections, links, strict=True),
        links_at={own.anchor: own for own in links},
        is_folded=len(links) > _MOST_UNFOLDED,
        short=names.in_prose,
        bare=cache(names.bare),
        style=Markup(style),
        script=Markup(script),
        digest=digest,
    )
