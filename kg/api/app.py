"""Every service as `POST /api/NAME`, with its arguments as one JSON object."""

import inspect
import json
import logging
import secrets
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any
from urllib.parse import urlsplit

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.openapi.utils import get_openapi
from pydantic import Field, create_model

from kg.api import keeper, pages
from kg.api.tickets import Tickets
from kg.errors import PredigraphError, StackError
from kg.predigraph import Predigraph
from kg.services import notes
from kg.services.service import SERVICES, checked

log = logging.getLogger(__name__)

MAX_REQUEST = 1 << 28


def create_app(graph: Predigraph, hosts: list[str]) -> FastAPI:
    app, tickets = FastAPI(title="Predigraph", version=version("predigraph"), docs_url=None, redoc_url=None), Tickets()
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.get("/health", summary="Whether the API is up")(lambda: {"service": "predigraph"})

    def ticket(_: Predigraph) -> str:
        """A code with which one browser can sign in to the explorer."""
        return tickets.issue()

    def ready(_: Predigraph, wait: Annotated[float, Field(le=60)] = 0) -> bool:
        """Whether the graph and its models are in memory, after waiting up to `wait` seconds for that."""
        return keeper.rehearsed.wait(wait)

    @app.post("/session", include_in_schema=False)
    def session(request: Request) -> Response:
        if _is_foreign(request) or not tickets.redeem(request.headers.get("x-ticket", "")):
            return _reply({"error": "This address has been used, or is too old; run `kg explore` again."}, 401)
        return _reply(graph.addresses.token)

    services: dict[str, Callable[..., Any]] = {**SERVICES, "ticket": checked(ticket), "ready": checked(ready)}
    for name, function in services.items():
        app.post(f"/api/{name}", name=name, description=inspect.getdoc(function))(_endpoint(graph, function))

    @cache
    def described() -> dict[str, Any]:
        """Built when it is first asked for, which spares every start."""
        document = get_openapi(title=app.title, version=app.version, routes=app.routes)
        document["components"] = {"securitySchemes": {"KG_API_TOKEN": {"type": "http", "scheme": "bearer"}}}
        for name, function in services.items():
            body = {"content": {"application/json": {"schema": _schema(function)}}}
            document["paths"][f"/api/{name}"]["post"] |= {"requestBody": body, "security": [{"KG_API_TOKEN": []}]}
        return document

    app.openapi = described  # type: ignore[method-assign]
    app.mount("/", pages.site())
    return app


def _is_foreign(request: Request) -> bool:
    return "origin" in request.headers and urlsplit(request.headers["origin"]).netloc != request.headers.get("host")


def _schema(function: Callable[..., Any]) -> dict[str, Any]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    return dict(create_model(function.__name__, **fields).model_json_schema())


def _reply(content: object, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type="application/json")


def _endpoint(graph: Predigraph, function: Callable[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    expected = f"Bearer {graph.addresses.token}".encode()

    def answer(body: bytes, refusal: int) -> Response:
        try:
            arguments = orjson.loads(body or b"{}")
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return _reply({"error": "The request's body must be one JSON object."}, 400)
        try:
            with notes.collecting() as noted:
                reply = _reply(
                    function(graph, **{name: value for name, value in arguments.items() if value is not None})
                )
            if noted:
                reply.headers["X-Notes"] = json.dumps([sentence[:2000] for sentence in noted[:3]])
            return reply
        except PredigraphError as error:
            return _reply({"error": str(error)}, 503 if isinstance(error, StackError) else refusal)
        except Exception as error:
            log.exception("%s failed", function.__name__)
            return _reply({"error": f"{function.__name__} failed with {error!r:.300}; see `kg logs api`."}, 500)

    async def endpoint(request: Request) -> Response:
        if _is_foreign(request):
            return _reply({"error": "The API does not answer pages from other sites."}, 403)
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), expected):
            return _reply({"error": "The API needs its token; `kg env` prints it as KG_API_TOKEN."}, 401)
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MAX_REQUEST:
            return _reply({"error": f"A request must state its length, of {MAX_REQUEST >> 20} MB at most."}, 413)
        # A page shows a refusal as advice, and a browser would log it as a fault.
        refusal = 200 if request.headers.get("x-refusal-status") == "200" else 400
        return await run_in_threadpool(answer, await request.body(), refusal)

    return endpoint
