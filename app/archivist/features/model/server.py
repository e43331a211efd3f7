"""Asking a server that speaks OpenAI's API for chats, such as Ollama or llama.cpp."""

import os
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Event, Thread

import httpx

from archivist.base import http_client
from archivist.base.json_types import Json
from archivist.compare.display import quote
from archivist.compare.secrets import MASK
from archivist.features.model.questions import (
    ANSWER_BYTES,
    ANSWER_TOKENS,
    ModelError,
    Question,
    StoppedError,
    UselessAnswerError,
    json_in,
    too_long,
    too_slow,
)
from archivist.features.model.settings import Choice

# A small model needs these, or its thoughts fill its context. Some hosted models refuse each of them.
_TUNING = {"temperature": 0, "max_tokens": ANSWER_TOKENS, "reasoning_effort": "none"}
_POLL_SECONDS = 0.05
_REMEDIES = {
    401: "Check the key, which `archivist model use --key-variable` names.",
    403: "Check that the key may use this model.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
    429: "Try again later.",
}


@dataclass
class Server:
    choice: Choice
    is_tuned: bool = True

    def ask(self, question: Question, stop: Event) -> object:
        status, text = self._post_in_time(self._request(question), stop)
        if status in (400, 422) and self.is_tuned:
            self.is_tuned = False
            return self.ask(question, stop)
        if httpx.codes.is_redirect(status):
            raise ModelError(f"{self.choice.url} redirects, which is not followed.", "Choose its final address.")
        if status != httpx.codes.OK:
            raise ModelError(f"{self.choice.url} answered {status}{_complaint(text)}.", _REMEDIES.get(status, ""))
        match json_in(text):
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise UselessAnswerError("The model's answer ran on until it was cut off.")
            case {"choices": [{"message": {"content": content}}, *_]}:
                return json_in(content) if isinstance(content, str) else None
        raise ModelError(f"{self.choice.url} does not answer as an OpenAI-compatible server does.", _REMEDIES[404])

    def _request(self, question: Question) -> Json:
        form = {"name": "answers", "strict": True, "schema": question.schema}
        return {
            "model": self.choice.name,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.material},
            ],
            "response_format": {"type": "json_schema", "json_schema": form},
            **(_TUNING if self.is_tuned else {}),
        }

    def _post_in_time(self, request: Json, stop: Event) -> tuple[int, str]:
        """From a thread that can be left behind, since httpx's time-out starts again with every byte."""
        reply, deadline = Future[tuple[int, str]](), time.monotonic() + self.choice.seconds

        def post() -> None:
            try:
                reply.set_result(self._post(request))
            except Exception as error:
                reply.set_exception(error)

        Thread(target=post, daemon=True).start()
        while not wait([reply], _POLL_SECONDS).done:
            if stop.is_set():
                raise StoppedError
            if time.monotonic() > deadline:
                raise too_slow(self.choice.url, self.choice.seconds)
        return reply.result()

    def _post(self, request: Json) -> tuple[int, str]:
        url, seconds, key = self.choice.url, self.choice.seconds, self._key()
        endpoint = f"{url}/chat/completions"
        try:
            with http_client.request("POST", endpoint, seconds=seconds, token=key, json=request) as got:
                body = http_client.read_body(got, ANSWER_BYTES)
        except httpx.ReadTimeout:
            raise too_slow(url, seconds) from None
        except http_client.FAILURES as error:
            cause = quote(_without(key, http_client.cause_of(error)), 200)
            raise ModelError(f"{url} did not answer: {cause}.", "Check that the server is running.") from None
        if body is None:
            raise too_long(url)
        text = body.decode(errors="replace")
        return got.status_code, _without(key, text) if got.is_error else text

    def _key(self) -> str:
        variable = self.choice.key_variable
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (key and key.isascii() and key.isprintable()):
            raise ModelError(f"The variable {variable} holds no key.", "Set it where Archivist is started.")
        return key


def _without(key: str, text: str) -> str:
    return text.replace(key, MASK) if key else text


def _complaint(text: str) -> str:
    match json_in(text):
        case {"error": {"message": str(message)}} | {"error": str(message)}:
            return f": {quote(message, 200)}"
    return ""
