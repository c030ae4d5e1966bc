"""Refuses a request with the wrong host, from another site, or without a small JSON body."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jointnlg.core import limits

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _hostname(text: str) -> str:
    """Return the name in a URL or a Host header, without its port, or "" if it has none."""
    with suppress(ValueError):
        return urlsplit(text if "//" in text else f"//{text}").hostname or ""
    return ""


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


class Guard:
    """Middleware that checks each request. ``names`` are the host names that the server goes by."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app, self._names = app, {*map(_hostname, names)} - {"", "localhost"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def replay() -> Message:
            return queued.pop() if queued else await receive()

        refusal, body, more = self._refusal(scope), b"", True
        while more and not refusal:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > limits.REQUEST_BYTES:
                refusal = 413, f"a request may have at most {limits.REQUEST_BYTES} bytes."
        queued: list[Message] = [{"type": "http.request", "body": body}]
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, replay, sending)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        name = _hostname(headers.get("host", ""))
        # Any address will do, since another site can point only a name at this machine.
        if not (name in (*self._names, "localhost") or _is_address(name)):
            return 403, "this server does not go by that name. Start it with --name."
        # A link on another site may open the page, but no more than that.
        linked = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        if not (linked or self._is_from_our_page(headers)):
            return 403, "requests from other sites are refused."
        if scope["method"] == "POST" and not headers.get("content-type", "").startswith(
            "application/json"
        ):
            return 415, "send JSON, as application/json."
        return None

    def _is_from_our_page(self, headers: Headers) -> bool:
        """Take the browser's word where it gives one, since a proxy may rewrite the Host header."""
        site, origin = headers.get("sec-fetch-site", "none"), headers.get("origin")
        if site != "none" or origin is None:
            return site in ("none", "same-origin")
        hosts = headers.get("host"), headers.get("x-forwarded-host")
        name = _hostname(origin)
        return origin.partition("://")[2] in filter(None, hosts) or (
            name in self._names and not _is_address(name)
        )
