"""The routes, and what they refuse."""

import asyncio
import codecs
import logging
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from neuraltag.errors import NeuralTagError
from neuraltag.serve import schema
from neuraltag.serve.batching import Job
from neuraltag.serve.lanes import Lanes
from neuraltag.serve.schema import REFUSALS, Answer, Health, Problem, Question
from neuraltag.tagger import Tagger

STATIC = Path(__file__).with_name("static")

logger = logging.getLogger(__name__)


def create_app(tagger: Tagger) -> FastAPI:
    lanes = Lanes(tagger)
    app = FastAPI(
        title="neuraltag",
        version=version("neuraltag"),
        lifespan=lambda _: lanes.running(),
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))  # unread
    body = {"application/json": {"schema": Question.model_json_schema()}}

    @app.post(
        "/tag",
        response_model=Answer,
        responses={code: {"model": Problem, "description": why} for code, why in REFUSALS.items()},
        openapi_extra={"requestBody": {"required": True, "content": body}},
    )
    async def tag(request: Request) -> Response:
        """Split each text into words, and tag them."""
        question = _parse(await _read(request))
        results = await _answer(lanes, Job(question.texts, question.probabilities), request)
        return Response(b'{"results": [%b]}' % b", ".join(results), media_type="application/json")

    @app.get("/health")
    async def health() -> Health:
        """Answers even while the model is busy."""
        tagset = tagger.tagset
        return Health(
            status="ok",
            model=tagger.manifest.model.type,
            has_spans=tagset.has_spans,
            labels=tagset.labels if tagset.has_spans else tagset.tags,
            waiting=lanes.requests,
        )

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app


async def _read(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > schema.MAX_BYTES:
        raise _refusal(413)
    body = bytearray()
    try:
        async with asyncio.timeout(schema.UPLOAD_SECONDS):  # or one client could block a shutdown
            async for chunk in request.stream():
                body += chunk
                if len(body) > schema.MAX_BYTES:
                    raise _refusal(413)
    except TimeoutError:
        raise _refusal(408) from None
    return bytes(body)


def _parse(body: bytes) -> Question:
    """Unlike FastAPI's parser, pydantic's refuses deep nesting and broken Unicode as invalid."""
    try:
        return Question.model_validate_json(body.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "too_long":
            raise _refusal(413) from None
        place = ".".join(map(str, first["loc"])) or "body"
        detail = f'{place:.60}: {first["msg"]}. Send UTF-8 JSON like {{"texts": ["Ann left."]}}.'
        raise HTTPException(422, detail) from None


async def _answer(lanes: Lanes, job: Job, request: Request) -> list[bytes]:
    departure = asyncio.ensure_future(request.receive())  # after the body, only that can come
    try:
        lanes.submit(job)
        await asyncio.wait([job.answer, departure], return_when=asyncio.FIRST_COMPLETED)
        if not job.answer.cancel():
            return job.answer.result()
    except asyncio.QueueFull:
        raise HTTPException(503, REFUSALS[503], {"Retry-After": "1"}) from None
    except NeuralTagError as error:
        raise HTTPException(422, str(error)) from None
    except Exception as error:
        logger.error("Tagging failed: %r", error)
        raise _refusal(500) from None
    finally:
        departure.cancel()
    raise ClientDisconnect


def _refusal(status: int) -> HTTPException:
    return HTTPException(status, REFUSALS[status])
