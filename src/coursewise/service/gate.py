"""What every request passes through: it is identified, limited in size, given safe headers, and timed."""

import hashlib
import time
from urllib.parse import parse_qsl, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import cookie_parser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coursewise.service.access import Caller, Keys, by_key, by_link
from coursewise.service.metrics import REQUEST_SECONDS

LARGEST_BODY = 2**20
LARGEST_XAPI_BODY = 2**23  # a statement often takes 2 KB
XAPI_VERSION = "1.0.3"
_CREDENTIALS = ("key", "expires", "signature")
_CACHEABLE = ("/static/", "/brand/", "/widget.js")
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_PRIVATE = [*_HEADERS, (b"cache-control", b"no-store")]
_STATIC = [*_HEADERS, (b"cache-control", b"no-cache")]
_XAPI = [*_PRIVATE, (b"x-experience-api-version", XAPI_VERSION.encode())]


def cookie_name(keys: Keys) -> str:
    """Services on one host share their cookies, whatever their ports, so each needs a name of its own."""
    return f"coursewise-{hashlib.sha256(keys.link_secret.encode()).hexdigest()[:8]}"


class Gate:
    """It takes credentials out of the query, and leaves `caller` in the scope, with any `key` or `signed` link."""

    def __init__(self, app: ASGIApp, keys: Keys, public: bool) -> None:
        self._app, self._keys, self._public, self._cookie = app, keys, public, cookie_name(keys)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, size = time.perf_counter(), 500, 0
        scope["caller"] = self._identify(scope)
        is_xapi = scope["path"].startswith("/xapi/")
        headers = _XAPI if is_xapi else _STATIC if scope["path"].startswith(_CACHEABLE) else _PRIVATE
        largest = LARGEST_XAPI_BODY if is_xapi else LARGEST_BODY

        async def limited() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > largest:
                raise HTTPException(413, f"The body is larger than {largest:,} bytes. Send it in parts.")
            return message

        async def guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *headers]
            await send(message)

        try:
            await self._app(scope, limited, guarded)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            REQUEST_SECONDS.labels(route, status).observe(time.perf_counter() - started)

    def _identify(self, scope: Scope) -> Caller:
        if b"key=" in scope["query_string"] or b"signature=" in scope["query_string"]:
            pairs = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
            scope["query_string"] = urlencode([pair for pair in pairs if pair[0] not in _CREDENTIALS]).encode()
            query = dict(pairs)
            if "signature" in query:
                scope["signed"] = {name: query.get(name, "") for name in ("learner", "expires", "signature")}
                return by_link(self._keys, **scope["signed"])
            if "key" in query:
                scope["key"] = query["key"]
                return by_key(self._keys, query["key"], self._public)
        headers = dict(scope["headers"])
        scheme, _, key = headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if scheme.lower() != "bearer":
            # Another site can make a browser send its cookie, but not a header of our own.
            own_page = scope["method"] == "GET" or b"x-coursewise" in headers
            key = cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(self._cookie, "") if own_page else ""
        return by_key(self._keys, key.strip(), self._public)
