"""Talking to the server. This is the only module that holds the token in a request."""

import json
from typing import Any
from urllib.parse import quote

from archivist.base import errors, http_client, limits
from archivist.base.json_types import Json
from archivist.features.team.submit.destination import TOKEN_VARIABLE, Destination
from archivist.features.team.submit.wire import MalformedError, NoAnswerError, UnreachableError

_TIMEOUT_SECONDS = 60
_ANSWER_BYTES = 8 * limits.REQUEST_BYTES
_MESSAGE_CHARACTERS = 1000
_REFUSALS: dict[int, type[errors.ArchivistError]] = {
    401: errors.NotSignedInError,
    403: errors.NotAllowedError,
    404: errors.NotFoundError,
    409: errors.OutdatedError,
    413: errors.LimitError,
    422: MalformedError,
}
_NOT_ARCHIVIST = "{} answered, but not as an Archivist server does."
_ITEM_FIELDS = {"id": str, "number": int, "kind": str, "path": str, "status": str}


def post_batch(destination: Destination, body: Json) -> Json:
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    if len(content) > limits.REQUEST_BYTES:
        limit = limits.REQUEST_BYTES // limits.MIB
        raise errors.LimitError(f"The batch is over the limit of {limit} MiB.", "Send it in parts.")
    batch = _ask_for_batch(destination, "POST", "batches", content)
    # The local copy is closed on the strength of this answer.
    if sorted(item["number"] for item in batch["items"]) != sorted(item["number"] for item in body["proposals"]):
        raise UnreachableError(f"{destination.url} did not confirm every proposal.")
    return batch


def get_batch(destination: Destination, batch_id: str) -> Json:
    return _ask_for_batch(destination, "GET", f"batches/{quote(batch_id, safe='')}")


def check_token(destination: Destination) -> None:
    """Raises unless the server is Archivist and knows the token."""
    if not _has(_ask(destination, "GET", "proposals?limit=1"), {"items": list}):
        raise errors.RefusedError(_NOT_ARCHIVIST.format(destination.url), "Check the address.")


def _ask_for_batch(destination: Destination, method: str, path: str, content: bytes | None = None) -> Json:
    if not _is_batch(answer := _ask(destination, method, path, content)):
        raise UnreachableError(_NOT_ARCHIVIST.format(destination.url))
    return dict(answer)


def _ask(destination: Destination, method: str, path: str, content: bytes | None = None) -> Any:
    status, answer = _exchange(destination, method, f"{destination.url}/api/v1/{path}", content)
    if status >= 500 or status in (408, 429):
        raise UnreachableError(f"{destination.url} answered {status}. {_explanation(answer)[0]}".strip())
    if 300 <= status < 400:
        raise errors.RefusedError(
            f"{destination.url} answered with a redirect, which a token never follows.",
            "Give the server's final address.",
        )
    if status >= 400:
        message, remedy = _explanation(answer)
        if status == 401:
            message = "The token is wrong, expired or revoked." if destination.token else "It needs a token."
            remedy = f"Make one at {destination.url}/account, and set {TOKEN_VARIABLE} or save it with `submit --save`."
        kind = _REFUSALS.get(status, errors.RefusedError)
        raise kind(f"{destination.url} refused ({status}). {message or 'It may not be an Archivist server.'}", remedy)
    return answer


def _exchange(destination: Destination, method: str, url: str, content: bytes | None) -> tuple[int, Any]:
    destination.check_token_can_travel()
    token = destination.token
    try:
        with http_client.request(method, url, seconds=_TIMEOUT_SECONDS, token=token, content=content) as response:
            data = http_client.read_body(response, _ANSWER_BYTES)
    except http_client.FAILURES as error:
        cause = _without(token, http_client.cause_of(error))
        raise NoAnswerError(f"{destination.url} could not be reached: {cause.rstrip('.')}.") from None
    if data is None:
        raise UnreachableError(f"{destination.url} sent an answer that is too long.")
    try:
        return response.status_code, json.loads(_without(token, data.decode()))
    except (ValueError, RecursionError):
        return response.status_code, None


def _without(token: str, text: str) -> str:
    """A proxy's error page can quote the request. A short word is no token, and could be part of anything."""
    return text.replace(token, "[token]") if len(token) >= 16 else text


def _explanation(answer: Any) -> tuple[str, str]:
    error = answer.get("error") if isinstance(answer, dict) else None
    fields = error if isinstance(error, dict) else {}
    return str(fields.get("message", ""))[:_MESSAGE_CHARACTERS], str(fields.get("remedy", ""))[:_MESSAGE_CHARACTERS]


def _is_batch(answer: Any) -> bool:
    return _has(answer, {"id": str, "batch": str, "items": list}) and all(
        _has(item, _ITEM_FIELDS) and isinstance(item.get("decision"), dict | None) for item in answer["items"]
    )


def _has(value: Any, fields: dict[str, type]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(name), kind) for name, kind in fields.items())
