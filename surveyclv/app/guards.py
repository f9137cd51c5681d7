"""What keeps customers' data on this computer, and other sites and users out of the page."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_UPLOAD = 1_000_000_000
"""Bytes in one request."""
TOO_LARGE = (
    f"That is over {MOST_UPLOAD / 1e9:g} GB, which is the most that the page takes. Keep only the "
    "columns that are needed, or compress the file as .zip or .gz."
)
_COOKIE = "surveyclv"
_NO_TOKEN = "Open the whole address that surveyclv printed, in a browser that allows cookies."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guards:
    """Middleware that admits only the browser which was given the token.

    The token buys a cookie. A browser sends cookies to every port of a host, so the page lies under
    a random path, and the cookie is for that path alone.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token, self._root = app, token, f"/{secrets.token_hex(8)}"
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http":
            handler = self._answer(Request(scope)) or self._app
            await handler({**scope, "root_path": self._root}, receive, with_headers)

    def _answer(self, request: Request) -> Response | None:
        """Return the response, unless the request may go on to the page."""
        headers = request.headers
        # Another site's name can be made to point here, and its scripts can send requests.
        if (host := headers.get("host")) not in self._hosts:
            return PlainTextResponse("This page answers only to its own address.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page takes no requests from other sites.", 403)
        if request.method == "GET" and self._is_token(request.query_params.get("token")):
            entry = RedirectResponse(f"{self._root}/", 303)
            entry.set_cookie(_COOKIE, self._token, path=self._root, httponly=True)
            return entry
        is_inside = request.scope["path"].startswith(f"{self._root}/")
        if not (is_inside and self._is_token(request.cookies.get(_COOKIE))):
            return PlainTextResponse(_NO_TOKEN, 403)
        if request.method in ("GET", "HEAD"):
            return None
        if "transfer-encoding" in headers or not headers.get("content-length", "").isdecimal():
            return PlainTextResponse("An upload must state its length.", 411)
        is_too_large = int(headers["content-length"]) > MOST_UPLOAD
        return PlainTextResponse(TOO_LARGE, 413, {"Connection": "close"}) if is_too_large else None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
