"""Posting to an incoming webhook. Its address is a secret, so no message here quotes it or the server's answer."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import NamedTuple

import httpx

from archivist.base import http_client
from archivist.base.errors import BadInputError
from archivist.base.hosts import is_loopback
from archivist.base.json_types import Json

_TIMEOUT_SECONDS = 20
_BEFORE_SENDING = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, ImportError, OSError, ValueError)


class Fate(StrEnum):
    POSTED = "posted"
    REFUSED = "refused"  # Certainly not posted, so it can be sent again.
    UNSURE = "unsure"


class Delivery(NamedTuple):
    fate: Fate
    cause: str = ""


def check_address(address: str) -> None:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address)
        is_safe = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
        if is_safe and url.host and (url.port or 0) < 2**16 and address.isprintable() and " " not in address:
            return
    raise BadInputError(
        "That is not a webhook's address.", "Paste it whole. It must start with https://, unless it is on this machine."
    )


def post(address: str, payload: Json) -> Delivery:
    """A redirect is not followed, and the answer's body is not read."""
    try:
        with _unlogged(), http_client.request("POST", address, seconds=_TIMEOUT_SECONDS, json=payload) as response:
            status = response.status_code
    except _BEFORE_SENDING:
        return Delivery(Fate.REFUSED, "The webhook could not be reached. Check its host, certificate and any proxy.")
    except httpx.HTTPError:
        return Delivery(Fate.UNSURE, "The webhook did not answer.")
    if httpx.codes.is_success(status):
        return Delivery(Fate.POSTED)
    # A gateway may fail after the chat has taken the message.
    is_unsure = httpx.codes.is_server_error(status) and status != httpx.codes.SERVICE_UNAVAILABLE
    return Delivery(Fate.UNSURE if is_unsure else Fate.REFUSED, f"The webhook answered with status {status}.")


@contextmanager
def _unlogged() -> Iterator[None]:
    """httpx logs a request's address, and httpcore the answer's headers, which may repeat it."""
    loggers, ours = [*map(logging.getLogger, ("httpx", "httpcore.http11"))], threading.get_ident()

    def is_anothers(record: logging.LogRecord) -> bool:
        return record.thread != ours

    for logger in loggers:
        logger.addFilter(is_anothers)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_anothers)
