"""Making one HTTP request. Import this late, since it loads httpx."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from archivist import __version__
from archivist.base.hosts import is_loopback

# Besides its own errors, httpx lets these out for a bad certificate file or proxy in the environment.
FAILURES = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError)
_CONNECT_SECONDS = 5


@contextmanager
def request(
    method: str,
    url: httpx.URL | str,
    *,
    seconds: float,
    token: str = "",
    content: bytes | None = None,
    json: Any = None,
    accept: str = "*/*",
) -> Iterator[httpx.Response]:
    """The answer, with its body unread. `content` is JSON too. No redirect is followed, so the token stays here."""
    headers = {"User-Agent": f"archivist/{__version__}", "Accept": accept, "Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    timeout = httpx.Timeout(seconds, connect=_CONNECT_SECONDS)
    with (
        httpx.Client(timeout=timeout, follow_redirects=False, transport=_direct(httpx.URL(url))) as client,
        client.stream(method, url, content=content, json=json, headers=headers) as response,
    ):
        yield response


def read_body(response: httpx.Response, most: int) -> bytes | None:
    """None if it is longer than `most` bytes."""
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > most:
            return None
    return bytes(data)


def cause_of(failure: Exception) -> str:
    """Without the system's error number. It can quote the request, token and all."""
    return re.sub(r"^\[\w+ -?\d+\] ", "", str(failure)) or type(failure).__name__


def _direct(url: httpx.URL) -> httpx.HTTPTransport | None:
    """A proxy from the environment would read plain http, and cannot reach this machine's loopback."""
    if url.scheme == "http":
        return httpx.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))  # It needs no certificates loaded.
    return httpx.HTTPTransport() if is_loopback(url.host) else None
