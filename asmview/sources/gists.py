"""The files of a gist, through GitHub's API."""

import base64
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

import httpx
from pydantic import TypeAdapter, ValidationError

from asmview.errors import FetchError, InputError
from asmview.sources.links import Gist, files_named
from asmview.sources.text import Text, check_size, decode
from asmview.sources.web import check_status, fetch_text, get, reset_time
from asmview.text import printable
from asmview.units import listed

_API = "https://api.github.com"
_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_LARGEST_RAW_FILE = 10 * 2**20  # bytes; GitHub serves a larger file only through git
_MOST_RAW_FILES = 10  # of one gist, since each takes a request of its own
_SOURCE_CODE = re.compile(
    r".*\.(?:java|kts?|scala|groovy|clj|c|cpp|h|py|sh|xml|gradle|sbt|png|jpe?g|gif|svg|jar|zip)", re.I
)


@dataclass(frozen=True)
class _File:
    size: int = 0
    raw_url: str | None = None
    truncated: bool = False
    encoding: str | None = None
    content: str | None = None


@dataclass(frozen=True)
class _Reply:
    files: dict[str, _File | None]
    truncated: bool = False


class Gists:
    """Asks for each gist once, however many of its files are wanted."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._replies: dict[tuple[str, str | None], _Reply] = {}

    def texts(self, gist: Gist) -> tuple[list[Text], list[InputError]]:
        """The files that may hold a report, and why others of them, such as binary ones, are no text."""
        name, key = f"gist {gist.id}", (gist.id, gist.revision)
        if key not in self._replies:
            self._replies[key] = self._ask(name, gist)
        reply = self._replies[key]
        files = {title: file for title, file in reply.files.items() if file}
        if gist.file:
            chosen = files_named(gist.file, list(files))
        else:
            chosen = [title for title in files if not _SOURCE_CODE.fullmatch(title)]
        if reply.truncated and not (gist.file and chosen):
            raise FetchError(f"{name}: it has more files than GitHub lists. {_clone(gist)}")
        if gist.file and len(chosen) > 1:
            raise FetchError(
                f"{name}: {listed(list(map(printable, chosen)))} have the same link. "
                "Pass the Raw link of one."
            )
        if gist.file and not chosen:
            raise FetchError(
                f"{name}: no file matches {printable(gist.file)}. "
                f"It has {listed(list(map(printable, files)), 8) or 'none'}."
            )
        if sum(files[title].truncated for title in chosen) > _MOST_RAW_FILES:
            raise FetchError(f"{name}: more than {_MOST_RAW_FILES} large files. Pick one with #file-NAME.")
        check_size(name, sum(min(files[title].size, _LARGEST_RAW_FILE) for title in chosen))
        texts, refusals = [], []
        for title in chosen:
            try:
                texts.append(self._text(gist, title, files[title]))
            except InputError as refusal:
                refusals.append(refusal)
        return texts, refusals

    def _ask(self, name: str, gist: Gist) -> _Reply:
        base = (os.environ.get("ASMVIEW_GITHUB_API") or _API).rstrip("/")
        url = "/".join(filter(None, [base, "gists", gist.id, gist.revision]))
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        variable = next((each for each in _TOKEN_VARIABLES if os.environ.get(each, "").strip()), None)
        if variable:
            token = os.environ[variable].strip()
            if not re.fullmatch("[!-~]+", token):
                raise FetchError(f"{variable} holds characters that no token has. Set it again, or unset it.")
            headers["Authorization"] = f"Bearer {token}"
        with get(self._client, name, url, headers) as (response, body):
            _check_api_status(name, response, body, variable)
            data = bytearray()
            for chunk in body:
                data += chunk
                check_size(name, len(data))
        try:
            return TypeAdapter(_Reply).validate_json(data)
        except ValidationError:
            cause = "is a web page" if data.lstrip().startswith(b"<") else "is cut off, or is no gist"
            raise FetchError(
                f"{name}: the API's reply {cause}. Check any proxy and ASMVIEW_GITHUB_API, and try again."
            ) from None

    def _text(self, gist: Gist, title: str, file: _File) -> Text:
        name = printable(f"gist:{gist.id[:7]}/{title}")
        if file.truncated or file.content is None:
            if file.size > _LARGEST_RAW_FILE or not file.raw_url:
                raise InputError(f"{name}: too large for GitHub to serve. {_clone(gist)}")
            return fetch_text(self._client, name, file.raw_url)
        try:
            content = base64.b64decode(file.content) if file.encoding == "base64" else file.content.encode()
        except ValueError:
            raise InputError(f"{name}: GitHub's copy cannot be decoded. {_clone(gist)}") from None
        return decode(name, [content])


def _clone(gist: Gist) -> str:
    return f"Run git clone https://gist.github.com/{gist.id}.git and pass the file."


def _check_api_status(
    name: str, response: httpx.Response, body: Iterator[bytes], token_variable: str | None
) -> None:
    status, headers = response.status_code, response.headers
    remaining, wait = headers.get("x-ratelimit-remaining"), headers.get("retry-after", "")[:9]
    said = next(body, b"").lower() if status == 403 else b""
    # Only the reply's text tells a token that may not read gists from the secondary limit.
    is_refusal = b'"message"' in said and not re.search(b"rate limit|abuse", said)
    is_limit = status == 429 or (
        status == 403 and (wait or (remaining and not is_refusal) or b"secondary" in said)
    )
    if is_limit and remaining != "0":
        raise FetchError(
            f"{name}: GitHub got too many requests in a short time (its secondary rate limit). "
            f"Wait {f'{wait} seconds' if wait.isdecimal() else 'a minute'}, and try again."
        )
    if status in (403, 429) and remaining == "0":
        remedy = (
            "Wait, or put another token in GH_TOKEN"
            if token_variable
            else "Set GH_TOKEN for 5,000 requests an hour"
        )
        raise FetchError(
            f"{name}: GitHub's rate limit is reached, and resets {reset_time(response)}. {remedy}."
        )
    if status in (401, 403) and token_variable:
        raise FetchError(
            f"{name}: GitHub refused the token in {token_variable} ({status}). Renew it, or unset it: "
            "gists need none."
        )
    if status in (401, 403):
        raise FetchError(
            f"{name}: GitHub refused access ({status}). "
            "If that is its rate limit, wait a minute or set GH_TOKEN."
        )
    if status in (404, 422):
        raise FetchError(
            f"{name}: not found ({status}). Check the link; the gist or its revision may be deleted."
        )
    check_status(name, response)
