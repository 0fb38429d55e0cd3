"""A document as one self-contained page."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from asmview.render import charts
from asmview.render.document import OUTCOME_TONES, Block, Code, Document, Key, Section, SideBySide, Table
from asmview.render.listings import heat_level
from asmview.render.names import Names
from asmview.render.tables import used_columns

_PAGE = Path(__file__).with_name("page")
_STYLES = ("page.css", "code.css", "pictures.css", "media.css")
_SCRIPTS = ("state.js", "selection.js", "flames.js", "page.js")
_FLAG = re.compile(r"((?<!\S)'?--?[A-Za-z]\S*)")
_BREAK = re.compile(r"(?<=::)|(?<=[./_$])(?=[A-Za-z])|(?<=[a-z]{4})(?=[A-Z][a-z]{3})")


class _Keys:
    """Short tokens for the keys of one section, so that no text of a report ends up in a selector."""

    def __init__(self, number: int, section: Section) -> None:
        keys = dict.fromkeys(key for block in section.blocks for own in _keys_in(block) for key in own)
        self._tokens = {key: f"k{number}-{place}" for place, key in enumerate(keys)}

    def tokens(self, keys: Iterable[Key]) -> str:
        """Of those that lead somewhere."""
        return " ".join(filter(None, map(self._tokens.get, keys)))


def _keys_in(block: Block) -> Iterator[Iterable[Key]]:
    if isinstance(block, Table):
        yield from block.row_keys
    elif isinstance(block, Code):
        yield from (line.keys for line in block.lines)
    elif isinstance(block, SideBySide):
        yield from (line.keys for row in block.rows for line in (row.a, row.b) if line)


def _breakable(name: str) -> Markup:
    """On a narrow screen, a name breaks between its words."""
    return Markup("<wbr>").join(_BREAK.split(name))


def _with_whole_flags(text: str) -> Markup:
    """A browser would break -XX:+UseZGC after its hyphen."""
    parts = enumerate(_FLAG.split(text))
    return Markup().join(Markup('<span class="flag">{}</span>').format(x) if at % 2 else x for at, x in parts)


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
        flags=_with_whole_flags,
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
    keys = [_Keys(number, section) for number, section in enumerate(document.sections)]
    return _template().render(
        document=document,
        sections=zip(document.sections, keys, strict=True),
        keys_at={section.anchor: own for section, own in zip(document.sections, keys, strict=True)},
        short=names.in_prose,
        bare=names.bare,
        style=Markup(style),
        script=Markup(script),
        digest=digest,
    )
