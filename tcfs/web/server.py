"""Listening on a port until interrupted."""

import errno
import ipaddress
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterable
from contextlib import suppress

import uvicorn

from tcfs.api.index import Index
from tcfs.errors import TcfsError, UsageError
from tcfs.web.application import application
from tcfs.web.endpoints import selection_methods

HIGHEST_PORT = 65535
SHUTDOWN_SECONDS = 2


def serve(
    index: Index,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_host: str | Iterable[str] = (),
    browser: bool | None = None,
    language: str | None = None,
) -> None:
    """Serve the page and its JSON API. By default a browser opens only from a terminal."""
    names = [allow_host] if isinstance(allow_host, str) else allow_host
    app = application(index, [host, *names], language)
    index.info()  # a faulty --where fails here, and not in every request
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        selection_methods()  # slow the first time, so not left for the page to wait on
        address = _announce(index, listener)
        if sys.stdout.isatty() if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        _run(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"), listener)


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= HIGHEST_PORT:
        raise UsageError(f"--port is a whole number from 0 to {HIGHEST_PORT}, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            cause = f"Port {port} is in use. Name another with --port; 0 is any free one."
        else:
            cause = f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
        raise TcfsError(cause) from error
    # Otherwise an answer's body waits for its headers to be acknowledged, some 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(index: Index, listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    bound = ipaddress.ip_address(host)
    name = "localhost" if bound.is_unspecified else f"[{host}]" if bound.version == 6 else host
    address = f"http://{name}:{port}/"
    print(f"Serving {index.path} at {address} (Ctrl-C stops)", flush=True)
    if not bound.is_loopback:
        print("There is no password: whoever can reach this port can read.", file=sys.stderr)
    return address


def _run(config: uvicorn.Config, listener: socket.socket) -> None:
    """In a thread, because a notebook's own already runs an event loop."""
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            time.sleep(0.2)
    finally:
        server.should_exit = True
        thread.join(SHUTDOWN_SECONDS)
