"""The ASGI application: which requests are answered, and how a failure is told."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tcfs.api.index import Index
from tcfs.api.table import Summary
from tcfs.errors import TcfsError, UsageError, unknown
from tcfs.web import assets, parameters
from tcfs.web.endpoints import ENDPOINTS

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
HEADERS = {
    "Content-Security-Policy": assets.content_policy(
        "script-src 'self'", "connect-src 'self'", "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def application(index: Index, hosts: Iterable[str] = (), language: str | None = None) -> ASGIApp:
    page = assets.template("page.html", language)

    def api(request: Request) -> Response:
        if (name := request.path_params["name"]) not in ENDPOINTS:
            raise HTTPException(404, str(unknown("endpoint", name, ENDPOINTS)))
        call, accepted = ENDPOINTS[name]
        arguments = parameters.read(request.query_params, accepted)
        # The copy stays at one commit, even if another request moves the index on.
        current = copy.copy(index.refresh())
        narrowed = current.where(arguments.pop("where", None)).by(arguments.pop("by", None))
        answer = call(narrowed, **arguments)
        return answer if isinstance(answer, Response) else _json(answer)

    routes = [
        Route("/", lambda _: HTMLResponse(page)),
        Route("/api/{name}", api),
        Route("/static/plotly.min.js", lambda _: FileResponse(assets.PLOTLY)),
        Mount("/static", StaticFiles(directory=assets.STATIC)),
    ]
    handlers: Mapping[Any, Any] = dict.fromkeys((TcfsError, HTTPException, Exception), _failure)
    return _guarded(Starlette(routes=routes, exception_handlers=handlers), hosts)


def _guarded(inner: ASGIApp, hosts: Iterable[str]) -> ASGIApp:
    """Checking Host keeps a site that points its name at this machine from reading the index."""
    allowed = {_host_name(host) for host in (*LOOPBACK_NAMES, *hosts)}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        host, responder = _host_name(Headers(scope=scope).get("host", "")), inner
        reached_at, _ = scope.get("server") or (None, None)
        if host not in allowed and host != reached_at:
            cause = f'This server does not answer to "{host}". Name it with --allow-host.'
            responder = _json({"error": cause}, 403)
        elif scope["method"] not in ("GET", "HEAD"):
            responder = _json({"error": "This server is read-only. Use GET."}, 405)
            responder.headers["Allow"] = "GET, HEAD"
        await responder(scope, receive, send_with_headers)

    return guard


def _host_name(address: str) -> str:
    """Without its port, or the brackets of an IPv6 address."""
    if address.startswith("["):
        return address[1:].partition("]")[0].lower()
    return (address.partition(":")[0] if address.count(":") == 1 else address).lower()


def _json(answer: dict[str, Any], status: int = 200) -> Response:
    return Response(Summary(answer).to_format("json"), status, media_type="application/json")


def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    if isinstance(error, TcfsError):
        return _json({"error": str(error)}, 400 if isinstance(error, UsageError) else 422)
    return _json({"error": "The server failed. Its terminal shows why."}, 500)
