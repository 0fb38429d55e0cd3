"""A document as one self-contained page."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from asmview.render import charts
from asmview.render.document import OUTCOME_TONES, Document, Key
from asmview.render.listings import heat_level
from asmview.render.names import Names
from asmview.render.tables import used_columns

_PAGE = Path(__file__).with_name("page")


class _Keys:
    """Short tokens for keys, so that no text of a report ends up in a selector or an id."""

    def __init__(self) -> None:
        self._tokens: dict[Key, str] = {}
        self._placed: set[str] = set()
        self._wanted: set[str] = set()

    def tokens(self, section: int, keys: Iterable[Key]) -> str:
        return " ".join(self._tokens.setdefault((section, key), f"k{len(self._tokens)}") for key in keys)

    def link(self, section: int, key: Key) -> str:
        token = self.tokens(section, [key])
        self._wanted.add(token)
        return token

    def anchor(self, section: int, keys: Iterable[Key]) -> str | None:
        """An id for the first element that a link above it points at."""
        token = next((each for each in self.tokens(section, keys).split() if each in self._wanted), None)
        if token is None or token in self._placed:
            return None
        self._placed.add(token)
        return token


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(heat=heat_level, kind=lambda block: type(block).__name__)
    environment.globals.update(charts=charts, used_columns=used_columns, outcome_tones=OUTCOME_TONES)
    return environment.get_template("page.html")


def html(document: Document) -> str:
    style, script = ((_PAGE / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    # The page's policy lets this one script run, and nothing load.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    names = Names(document.names)
    return _template().render(
        document=document,
        keys=_Keys(),
        short=names.in_prose,
        bare=names.bare,
        style=Markup(style),
        script=Markup(script),
        digest=digest,
    )
