"""One bounded HTTP request, and a message for each way in which it fails."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import httpx

from asmview.errors import FetchError
from asmview.sources.text import Text, check_size, decode
from asmview.units import listed

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
MOST_REDIRECTS = 5
STALL_SECONDS = 15.0
MOST_SECONDS = 120.0


def open_client() -> httpx.Client:
    try:
        return httpx.Client(
            headers={"User-Agent": "asmview", "Accept-Encoding": "gzip"}, timeout=STALL_SECONDS
        )
    except ImportError:
        variables = _proxy_variables(lambda _, value: value.lower().startswith("socks"))
        raise FetchError(
            f"{variables} names a SOCKS proxy. Run pip install 'httpx[socks]', or unset it."
        ) from None
    except (ValueError, httpx.InvalidURL):
        variables = _proxy_variables(_is_unusable)
        raise FetchError(
            f"{variables} holds an entry that cannot be used. A proxy is an http:// or socks5:// address, "
            "and an IPv6 address in NO_PROXY stands without brackets or a range, as in ::1."
        ) from None
    except OSError:
        raise FetchError("cannot load the certificates. Check SSL_CERT_FILE and SSL_CERT_DIR.") from None


def _proxy_variables(is_meant: Callable[[str, str], bool]) -> str:
    proxies = {
        name: value for name, value in os.environ.items() if name.upper() in _PROXY_VARIABLES and value
    }
    return (
        listed(
            [name for name, value in proxies.items() if is_meant(name, value)] or list(proxies), joint="or"
        )
        or "The system's proxy setting"
    )


def _is_unusable(name: str, value: str) -> bool:
    if name.upper() == "NO_PROXY":
        return re.search(r"\[|:[^,]*[:/]", value) is not None
    try:
        httpx.Proxy(value if "://" in value else f"http://{value}")
    except (ValueError, httpx.InvalidURL):
        return True
    return False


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
        proxies = [each for each in os.environ if each.upper() in _PROXY_VARIABLES[:-1] and os.environ[each]]
        proxy = f"the proxy in {listed(proxies)}" if proxies else "any proxy"
        raise FetchError(
            f"{name}: cannot connect ({error}). Check the network and {proxy}, or download the file."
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
