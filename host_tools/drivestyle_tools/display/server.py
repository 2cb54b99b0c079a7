"""Serves the page and `GET /status`, from a thread of its own."""

import asyncio
import ipaddress
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from yarl import URL

from ..errors import UserError
from .status import Status

STATIC = Path(__file__).with_name("static")
FILES = {"/": "index.html", **{f"/{path.name}": path.name for path in STATIC.iterdir()}}
LAST_POLL_S = 0.6
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}

# A malformed request is answered with status 400. It is the sender's fault, so it is not logged as ours.
log = logging.getLogger(__name__)
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


@contextmanager
def serving(status: Status, host: str, port: int) -> Iterator[str]:
    """Serve until the block ends. Gives the page's address; port 0 takes any free port."""
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    done: Future[None] = Future()

    async def serve() -> None:
        asked = SimpleNamespace(at_s=-math.inf)
        application = _application(status, asked, _is_loopback(address))
        runner = web.AppRunner(application, logger=log, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.wrap_future(done)
        if time.monotonic() - asked.at_s < LAST_POLL_S:
            await asyncio.sleep(LAST_POLL_S)  # an open page then learns how the trip ended
        await runner.cleanup()

    thread = threading.Thread(target=asyncio.run, args=[serve()], name="display", daemon=True)
    thread.start()
    try:
        yield str(URL.build(scheme="http", host=address, port=port, path="/"))
    finally:
        done.set_result(None)
        thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise UserError(
            f"The display cannot listen on {host}:{port}: {reason}. Choose another address with --listen."
        ) from error


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _asked_host(request: web.Request) -> str:
    try:
        return request.url.host or ""
    except ValueError:
        raise web.HTTPBadRequest(text="The Host header is malformed.") from None


def _application(status: Status, asked: SimpleNamespace, loopback_only: bool) -> web.Application:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # A web site could otherwise point its own name at 127.0.0.1 and read the status from a browser.
        if loopback_only and not _is_loopback(_asked_host(request)):
            raise web.HTTPForbidden(text="Ask for this page as localhost, or start it with --listen.")
        response = await handler(request)
        response.headers.update(HEADERS)
        return response

    async def get_status(_: web.Request) -> web.StreamResponse:
        asked.at_s = time.monotonic()
        return web.json_response(status.current())

    async def get_file(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / FILES[request.path])

    application = web.Application(middlewares=[guard])
    application.add_routes([web.get("/status", get_status), *(web.get(path, get_file) for path in FILES)])
    return application
