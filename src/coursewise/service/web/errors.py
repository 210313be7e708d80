"""An error as a page, in the page's language."""

from collections.abc import Mapping

from fastapi import Request, Response

from coursewise.service.access import RefusalError
from coursewise.service.web.links import Links
from coursewise.service.web.rendering import render

_BY_STATUS = {401: "locked", 403: "forbidden", 404: "missing", 503: "unavailable"}


def error_page(
    request: Request, error: Exception, status: int, detail: str, headers: Mapping[str, str] | None
) -> Response:
    if isinstance(error, RefusalError):
        kind = error.name
    else:
        kind = _BY_STATUS.get(status, "refused" if status < 500 else "broken")
    if kind == "wrong_key" and "key" not in request.scope:  # a cookie from before the keys were changed
        kind = "locked"
    destination = Links(request).from_root()
    response = render(request, "error.html", status, kind=kind, detail=detail, destination=destination)
    response.headers.update(headers or {})
    return response
