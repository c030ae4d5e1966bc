"""Refuses a request with the wrong host, from another site, or without a small JSON body."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jointnlg import limits

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app, self._names = app, {"localhost", *(name.lower() for name in names)}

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
        host = headers.get("host", "")
        if not self._is_ours(host):
            return 403, "this server does not go by that name. Start it with --name."
        # A link on another site may open the page, but no more than that.
        linked = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        origin = headers.get("origin")
        if (elsewhere and not linked) or origin not in (None, f"http://{host}", f"https://{host}"):
            return 403, "requests from other sites are refused."
        if scope["method"] == "POST" and not headers.get("content-type", "").startswith(
            "application/json"
        ):
            return 415, "send JSON, as application/json."
        return None

    def _is_ours(self, host: str) -> bool:
        """Accept our own names and any address, since another site can rebind only a name."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        return False
