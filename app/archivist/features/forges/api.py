"""Asking a forge's REST API. This is the only module that puts the forge's token in a request."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx

from archivist.base import http_client
from archivist.base.errors import ArchivistError
from archivist.base.json_types import Json
from archivist.compare.display import shown

_TIMEOUT_SECONDS = 30
_ANSWER_BYTES = 32 << 20
_MOST_PAGES = 200
_MOST_REDIRECTS = 3
_USUAL_REST_SECONDS, _LONGEST_REST_SECONDS = 60.0, 3600.0
_TOKEN_REMEDY = "Give Archivist an access token that may write to the repo's pull requests."


class ForgeError(ArchivistError):
    code = "forge"


class UnavailableError(ForgeError):
    """No answer came, so the request may or may not have been carried out."""


class DeniedError(ForgeError):
    """The token is wrong, or may not do this."""


class MissingError(ForgeError):
    """Which is also how a private repo looks to a stranger."""


class RateLimitError(ForgeError):
    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(f"{host} takes no more requests for now, because of its rate limit.")
        self.seconds = seconds


@dataclass(frozen=True)
class Answer:
    status: int
    headers: httpx.Headers
    data: Any  # None unless it is JSON.


@dataclass(frozen=True)
class Api:
    url: str
    token: str = field(repr=False)
    pauses: tuple[float, ...] = ()  # Before each further try. A server has none, since it comes back anyway.

    @property
    def host(self) -> str:
        return re.sub(r"^\w+://(?:[^/]*@)?|/.*", "", self.url)

    def ask(self, method: str, path: str, body: Json | None = None) -> Any:
        return self._patiently(method, path, body).data

    def pages(self, path: str, query: Mapping[str, str]) -> Iterator[Any]:
        """Every item. `Link` only says whether there are more: its address could be anyone's."""
        for page in range(1, _MOST_PAGES + 1):
            answer = self._patiently("GET", f"{path}?{httpx.QueryParams({**query, 'page': page})}", None)
            if not isinstance(answer.data, list):
                raise self.unexpected()
            yield from answer.data
            if not (answer.headers.get("x-next-page") or 'rel="next"' in answer.headers.get("link", "")):
                return
        raise ForgeError(f"{self.host} sent a list of more than {_MOST_PAGES} pages.")

    def unexpected(self) -> UnavailableError:
        return UnavailableError(f"{self.host} answered, but not as a forge does.")

    def _patiently(self, method: str, path: str, body: Json | None) -> Answer:
        for pause in self.pauses:
            try:
                return self._checked(method, path, body)
            except RateLimitError as error:
                if error.seconds > _USUAL_REST_SECONDS:
                    raise
                time.sleep(error.seconds)
            except UnavailableError:
                if method == "POST":  # Only the caller can find out whether it arrived.
                    raise
                time.sleep(pause)
        return self._checked(method, path, body)

    def _checked(self, method: str, path: str, body: Json | None) -> Answer:
        answer = self._exchange(method, path, body)
        if answer.status < 300:
            return answer
        said = f"{self.host} answered {answer.status}{self._explanation(answer.data)}."
        if (seconds := _rest_asked_for(answer)) is not None:
            raise RateLimitError(self.host, seconds)
        if answer.status >= 500 or answer.status == 408:
            raise UnavailableError(said)
        # A proxy or a plain git host says these too, but not in JSON.
        if answer.status == 401 and isinstance(answer.data, dict):
            raise DeniedError(f"{self.host} says that the token is wrong, expired or revoked.", _TOKEN_REMEDY)
        if answer.status == 403 and isinstance(answer.data, dict):
            raise DeniedError(said, _TOKEN_REMEDY)
        if answer.status == 404:
            raise MissingError(said, "Check that the token may see this repo.")
        raise ForgeError(said)

    def _exchange(self, method: str, path: str, body: Json | None) -> Answer:
        if not re.fullmatch(r"[!-~]+", self.token):
            raise DeniedError("The token holds a space, or a character that no token has.", "Copy it again.")
        try:
            url = home = httpx.URL(self.url + path)
            for redirects in count():
                answer = self._send(method, url, body)
                if not 300 <= answer.status < 400:
                    break
                url = url.join(answer.headers.get("location", ""))  # As for a repo that was renamed.
                if (url.scheme, url.netloc) != (home.scheme, home.netloc) or redirects == _MOST_REDIRECTS:
                    raise ForgeError(
                        f"{self.host} answered with a redirect, which the token does not follow.",
                        "Give the repo's present address.",
                    )
        except http_client.FAILURES as error:
            cause = self._quoted(http_client.cause_of(error))
            raise UnavailableError(f"{self.host} could not be reached: {cause}.") from None
        return answer

    def _send(self, method: str, url: httpx.URL, body: Json | None) -> Answer:
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        with http_client.request(
            method, url, seconds=_TIMEOUT_SECONDS, token=self.token, content=content, accept="application/json"
        ) as response:
            if (data := http_client.read_body(response, _ANSWER_BYTES)) is None:
                raise self.unexpected()
        try:
            return Answer(response.status_code, response.headers, json.loads(data))
        except (ValueError, RecursionError):
            return Answer(response.status_code, response.headers, None)

    def _explanation(self, data: Any) -> str:
        """GitLab's `message` can be a list or an object, and GitHub keeps the cause in `errors`."""
        fields = data if isinstance(data, dict) else {}
        parts = [fields.get(name) for name in ("message", "error_description", "errors")]
        flat = [one for part in parts for one in (part if isinstance(part, list) else [part]) if one]
        said = self._quoted("; ".join(str(one.get("message", one) if isinstance(one, dict) else one) for one in flat))
        return f": {said}" if said else ""

    def _quoted(self, text: str) -> str:
        """An error can quote the request."""
        return shown(" ".join(text.replace(self.token, "[token]").split()))[:300].rstrip(".")


def _rest_asked_for(answer: Answer) -> float | None:
    """In seconds, or None if this is no rate limit. GitHub says it with 403 too."""
    headers = answer.headers
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    is_limit = is_spent or "retry-after" in headers or "rate limit" in str(answer.data).lower()
    if answer.status != 429 and not (answer.status == 403 and is_limit):
        return None
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return min(float(seconds), _LONGEST_REST_SECONDS)
    if is_spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return min(max(float(reset) - time.time(), 1), _LONGEST_REST_SECONDS)
    return _USUAL_REST_SECONDS
