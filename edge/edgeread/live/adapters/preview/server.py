"""The page's web server. It has a thread of its own, and viewers fetch at their own pace."""

import asyncio
import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from edgeread.errors import DeviceError, SettingsError, reason
from edgeread.live.adapters.controls import Obey
from edgeread.live.adapters.host import network_fault
from edgeread.live.adapters.preview.studio import Studio

FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = ("0.0.0.0", "::")
MOST_BODY = 1 << 16


def _local_name() -> str:
    """As other machines on the network know a Pi."""
    return f"{socket.gethostname().split('.')[0].lower()}.local"


class _Site:
    def __init__(self, studio: Studio, obey: Obey, host: str) -> None:
        self._studio, self._obey = studio, obey
        self.token = secrets.token_urlsafe(16)
        self._names = {host.lower(), *LOOPBACK}
        if host in EVERYWHERE:
            self._names |= {socket.gethostname().lower(), _local_name()}

    def _admits(self, request: web.Request) -> bool:
        """Another site's page could reach this port through the viewer's browser, or by DNS."""
        reached = request.transport.get_extra_info("sockname")[0] if request.transport else None
        own_origin = f"http://{request.host}"
        return (
            secrets.compare_digest(ascii(request.query.get("token", "")), ascii(self.token))
            and request.headers.get("Origin", own_origin) == own_origin
            and urlsplit(own_origin).hostname in (*self._names, reached)
        )

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                if not self._admits(request):
                    raise web.HTTPForbidden(text="Open the whole address that edgeread printed.")
                response = await handler(request)
            except (SettingsError, ValueError) as error:  # ValueError is from a body or a host
                response = web.json_response({"message": str(error)}, status=400)
            response.headers.update(HEADERS)
            return response

        application = web.Application(middlewares=[guard], client_max_size=MOST_BODY)
        application.add_routes(
            [
                *(web.get(path, self._file) for path in FILES),
                web.get("/picture", self._picture),
                web.get("/state", self._state),
                web.get("/regions", self._regions),
                web.put("/regions", self._try_regions),
                web.post("/save", self._save),
                web.post("/command", self._command),
            ]
        )
        return application

    async def _file(self, request: web.Request) -> web.Response:
        name, kind = FILES[request.path]
        text = Path(__file__).with_name(name).read_text("utf-8")
        return web.Response(text=text.replace("{token}", self.token), content_type=kind)

    async def _picture(self, _: web.Request) -> web.Response:
        picture = self._studio.picture()
        return web.Response(body=picture, status=200 if picture else 204, content_type="image/jpeg")

    async def _state(self, _: web.Request) -> web.Response:
        return web.json_response(self._studio.state())

    async def _regions(self, _: web.Request) -> web.Response:
        return web.json_response(self._studio.regions())

    async def _try_regions(self, request: web.Request) -> web.Response:
        self._studio.try_regions(await request.json())
        return await self._regions(request)

    async def _save(self, _: web.Request) -> web.Response:
        return web.json_response(self._studio.save())

    async def _command(self, request: web.Request) -> web.Response:
        name: Any = await request.json()
        self._obey(name)
        return web.json_response({})


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = network_fault() or reason(error)
        raise DeviceError(f"the preview can't listen on {host}:{port}: {cause}") from None


@contextmanager
def serving(studio: Studio, obey: Obey, host: str, port: int) -> Iterator[str]:
    """Gives the page's address, token included."""
    site, quiet = _Site(studio, obey, host), logging.Logger("preview", logging.CRITICAL)
    with _listener(host, port) as listener:
        # A log of requests, even of malformed ones, would hold the token.
        runner = web.AppRunner(
            site.application(), access_log=None, logger=quiet, shutdown_timeout=0.2
        )
        shown = _local_name() if host in EVERYWHERE else f"[{host}]" if ":" in host else host
        address = f"http://{shown}:{listener.getsockname()[1]}/?token={site.token}"
        loop = asyncio.new_event_loop()
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.SockSite(runner, listener).start())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield address
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()
