"""One bounded HTTP request, and a message for each way in which it fails."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import httpx

from asmview.errors import FetchError
from asmview.sources.text import Text, check_size, decode

MOST_REDIRECTS = 5  # A short link to a raw file takes two or three.
STALL_SECONDS = 15.0  # without a byte, after which a server is taken for dead
MOST_SECONDS = 120.0  # for a whole reply, so that a trickle ends too


def open_client() -> httpx.Client:
    try:
        return httpx.Client(
            headers={"User-Agent": "asmview", "Accept-Encoding": "gzip"}, timeout=STALL_SECONDS
        )
    except (ImportError, ValueError, httpx.InvalidURL):  # Their text may hold the proxy's password.
        raise FetchError(
            "the proxy settings cannot be used. Check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY: "
            "a proxy is an http:// address, or a socks5:// one after pip install 'httpx[socks]', "
            "and an IPv6 address in NO_PROXY stands without brackets or a range, as in ::1."
        ) from None
    except OSError:
        raise FetchError("cannot load the certificates. Check SSL_CERT_FILE and SSL_CERT_DIR.") from None


def fetch_text(client: httpx.Client, name: str, url: str) -> Text:
    with get(client, name, url) as (response, body):
        if response.status_code == 404:
            raise FetchError(
                f"{name}: not found (404). Check the link; if it needs a login, download the file first."
            )
        check_status(name, response)
        return decode(name, _not_a_page(name, response, body))


@contextmanager
def get(
    client: httpx.Client, name: str, url: str, headers: Mapping[str, str] | None = None
) -> Iterator[tuple[httpx.Response, Iterator[bytes]]]:
    """The reply after its redirects, with its body still to come."""
    deadline = time.monotonic() + MOST_SECONDS
    try:
        request: httpx.Request | None = client.build_request("GET", url, headers=headers)
        # httpx would read each redirect's body without a limit. It still drops the token when the origin
        # changes.
        for _ in range(MOST_REDIRECTS + 1):
            assert request
            response = client.send(request, stream=True)
            try:
                request = response.next_request
                if not request:
                    yield response, _body(name, response, deadline)
                    return
            finally:
                response.close()
        raise FetchError(
            f"{name}: more than {MOST_REDIRECTS} redirects. Open it in a browser and pass the final link."
        )
    except httpx.TimeoutException:
        raise FetchError(
            f"{name}: no answer for {STALL_SECONDS:.0f} seconds. Try again, or download the file."
        ) from None
    except (httpx.ConnectError, httpx.ProxyError) as error:
        raise FetchError(
            f"{name}: cannot connect ({error}). Check the network and any proxy, or download the file."
        ) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
        raise FetchError(
            f"{name}: not a valid http(s) link, or a redirect to one that is not. Check the link."
        ) from None
    except httpx.HTTPError:
        raise FetchError(f"{name}: the reply was cut off. Try again.") from None


def check_status(name: str, response: httpx.Response) -> None:
    if response.status_code == 429:
        raise FetchError(
            f"{name}: the server's rate limit is reached (429). Try again {reset_time(response)}."
        )
    if response.status_code != 200:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
        raise FetchError(f"{name}: the server answered {status}. Try again later, or download the file.")


def reset_time(response: httpx.Response) -> str:
    wait, reset = (response.headers.get(name, "")[:11] for name in ("retry-after", "x-ratelimit-reset"))
    if wait.isdecimal():
        return f"in {wait} seconds"
    if reset.isdecimal():
        minutes = max(1, round((int(reset) - time.time()) / 60))
        return f"at {time.strftime('%H:%M %Z', time.localtime(int(reset)))}, in {minutes} min"
    return "in a minute"


def _body(name: str, response: httpx.Response, deadline: float) -> Iterator[bytes]:
    announced = response.headers.get("content-length", "")
    check_size(name, int(announced[:20]) if announced.isdecimal() else 0)
    for chunk in response.iter_bytes():
        if time.monotonic() > deadline:
            raise FetchError(
                f"{name}: not complete after {MOST_SECONDS:.0f} seconds. Download the file first."
            )
        yield chunk


def _not_a_page(name: str, response: httpx.Response, body: Iterator[bytes]) -> Iterator[bytes]:
    first = next(body, b"")
    declared = "html" in response.headers.get("content-type", "") and first.lstrip().startswith(b"<")
    if declared or first.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise FetchError(
            f"{name}: this is a web page, not text. Use the page's Raw link, or paste the report."
        )
    yield first
    yield from body
