"""The routes."""

import asyncio
import logging
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from neuraltag.errors import NeuralTagError
from neuraltag.serve.batching import Job
from neuraltag.serve.lanes import Lanes
from neuraltag.serve.questions import Refusal, read_question
from neuraltag.serve.schema import REFUSALS, Answer, Health, Problem, Question
from neuraltag.tagger import Tagger
from neuraltag.version import __version__

STATIC = Path(__file__).with_name("static")

logger = logging.getLogger(__name__)


def create_app(tagger: Tagger) -> FastAPI:
    lanes = Lanes(tagger)
    app = FastAPI(
        title="neuraltag",
        version=__version__,
        lifespan=lambda _: lanes.running(),
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.mount("/static", StaticFiles(directory=STATIC))
    app.exception_handler(Refusal)(_refuse)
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
        question = await read_question(request)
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


async def _answer(lanes: Lanes, job: Job, request: Request) -> list[bytes]:
    departure = asyncio.ensure_future(request.receive())  # only a disconnection follows a body
    try:
        lanes.submit(job)
        either: list[asyncio.Future[Any]] = [job.answer, departure]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not job.answer.cancel():  # which fails once there is an answer
            return job.answer.result()
    except asyncio.QueueFull:
        raise Refusal(503) from None
    except NeuralTagError as error:
        raise Refusal(422, str(error)) from None
    except Exception as error:
        logger.error("Tagging failed: %r", error)
        raise Refusal(500) from None
    finally:
        departure.cancel()
    raise ClientDisconnect


async def _refuse(request: Request, refusal: Refusal) -> ASGIApp:
    return refusal.send
