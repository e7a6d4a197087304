"""From a request's body to a question, or to a refusal."""

import asyncio
import codecs
from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from neuraltag.serve import schema
from neuraltag.serve.schema import REFUSALS, Question


class Refusal(Exception):
    def __init__(
        self, status: int, detail: str = "", unread: AsyncIterator[bytes] | None = None
    ) -> None:
        self._status, self._detail, self._unread = status, detail or REFUSALS[status], unread

    async def send(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer at once, then discard the rest: a client cut off as it sends reads no answer."""
        retry = {"Retry-After": "1"} if self._status == 503 else {}
        response = JSONResponse({"detail": self._detail}, headers=retry)
        headers = response.raw_headers
        await send({"type": "http.response.start", "status": self._status, "headers": headers})
        await send({"type": "http.response.body", "body": response.body, "more_body": True})
        if self._unread:
            with suppress(TimeoutError, ClientDisconnect):
                async with asyncio.timeout(schema.UPLOAD_SECONDS):
                    async for _ in self._unread:
                        pass
        await send({"type": "http.response.body"})


async def read_question(request: Request) -> Question:
    body, chunks = bytearray(), request.stream()
    if int(request.headers.get("content-length", 0)) > schema.MAX_BYTES:
        raise Refusal(413, unread=chunks)
    try:
        async with asyncio.timeout(schema.UPLOAD_SECONDS):  # or one client could block a shutdown
            async for chunk in chunks:
                body += chunk
                if len(body) > schema.MAX_BYTES:
                    raise Refusal(413, unread=chunks)
    except TimeoutError:
        raise Refusal(408) from None
    return _parse(body.removeprefix(codecs.BOM_UTF8))


def _parse(body: bytearray) -> Question:
    """Unlike FastAPI's parser, pydantic's refuses deep nesting and broken Unicode as invalid."""
    try:
        return Question.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "too_long":
            raise Refusal(413) from None
        place = ".".join(map(str, first["loc"])) or "body"
        detail = f'{place:.60}: {first["msg"]}. Send UTF-8 JSON like {{"texts": ["Ann left."]}}.'
        raise Refusal(422, detail) from None
