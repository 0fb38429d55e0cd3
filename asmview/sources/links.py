"""What a link points at, and the links in a message."""

import re
from urllib.parse import unquote

from msgspec import Struct

_LINK = re.compile(
    r"(?:https?://|git@gist\.github\.com:|(?<![\w./@])gist\.github(?:usercontent)?\.com/)[^\s<>\"'`|\]]++",
    re.I,
)
_GIST = re.compile(
    r"(?:(?:https?://)?gist\.github\.com/|git@gist\.github\.com:)(?:[\w-]+/)??(?P<id>[0-9a-f]{20,32}|[0-9]+)"
    r"(?:\.git|/(?P<revision>[0-9a-f]{40})|(?P<raw>/raw(?:/[^?#]*)?)|/revisions)?/?(?:\?[^#]*)?"
    r"(?:#(?:file-(?P<slug>.+?)(?:-(?-i:L)[0-9]+){0,2}|.*))?",
    re.I,
)
_BLOB = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<repository>[^/]+/[^/]+)/(?:blob|raw)/(?P<path>[^?#]+).*", re.I
)
_GITHUB_TEXT = re.compile(r"https?://(?:gist|raw)\.githubusercontent\.com/", re.I)


class Gist(Struct, frozen=True):
    id: str
    revision: str | None = None
    file: str | None = None  # the one that is wanted: its name, or #file- and its slug


class Link(Struct, frozen=True):
    target: Gist | str  # a gist, or the URL of a text
    written: str

    @property
    def on_github(self) -> bool:
        return isinstance(self.target, Gist) or any(
            pattern.match(self.target) for pattern in (_GIST, _BLOB, _GITHUB_TEXT)
        )


def link_of(source: str) -> Link | None:
    written = source.strip().lstrip("<").rstrip(">.,;:!?)")
    if not _LINK.match(written):
        return None
    if gist := _GIST.fullmatch(written):
        if not gist["raw"]:
            return Link(
                Gist(gist["id"].lower(), gist["revision"], gist["slug"] and f"#file-{unquote(gist['slug'])}"),
                written,
            )
        if not gist["raw"].strip("/").removeprefix("raw"):  # With no name, GitHub would pick some file.
            return Link(Gist(gist["id"].lower()), written)
        if gist["raw"].count("/") == 2:
            return Link(Gist(gist["id"].lower(), None, unquote(gist["raw"].rpartition("/")[2])), written)
    if blob := _BLOB.fullmatch(written):
        return Link(f"https://github.com/{blob['repository']}/raw/{blob['path']}", written)
    url = written if "://" in written else f"https://{written}"
    return Link(url.partition("#")[0], written)


def links_in(text: str) -> list[Link]:
    """The links of a message, each once and in order. Beside links to GitHub, any other is talk."""
    links: dict[Gist | str, Link] = {}
    for link in filter(None, map(link_of, _LINK.findall(text))):
        links.setdefault(link.target, link)
    found = list(links.values())
    gists = [link for link in found if "gist.github" in link.written.lower()]
    on_github = [link for link in found if link.on_github]
    return gists if len(gists) > 1 else on_github or found


def files_named(wanted: str, names: list[str]) -> list[str]:
    """GitHub does not document its slugs, so the closest spelling that fits any file decides."""
    slug = wanted.removeprefix("#file-")
    for spelling in (str, str.lower, _dots_to_dashes, _slug, _ascii_slug):
        if found := [name for name in names if spelling(name) == spelling(slug)]:
            return found
    return []


def _dots_to_dashes(name: str) -> str:
    return re.sub(r"[. ]", "-", name.lower())


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower()).strip("-")


def _ascii_slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")
