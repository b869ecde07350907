"""Keeps other sites in the same browser out, and the page to its own files."""

from collections.abc import Collection

from litestar import Response
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:;"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",  # a browser's cache would outlive `forget`
}


def own_origin_only(app: ASGIApp, hosts: Collection[str]) -> ASGIApp:
    """Any port will do, since a tunnel may have another."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableScopeHeaders.from_message(message).update(HEADERS)
            await send(message)

        headers, answer = Headers.from_scope(scope), app
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        own = f"{scope['scheme']}://{host}"
        if name.strip("[]") not in hosts:
            answer = _refusal(f"this server answers only as {' or '.join(hosts)}")
        elif headers.get("origin", own).lower() != own:
            answer = _refusal("pages of other sites may not call this server")
        await answer(scope, receive, send_with_headers)

    return guarded


def _refusal(reason: str) -> ASGIApp:
    body = Response({}).render({"error": reason}, "application/json")
    return ASGIResponse(body=body, status_code=403)
