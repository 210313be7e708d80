"""Signing in with a key, and signing out."""

from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from coursewise.service.access import Role, by_key
from coursewise.service.web.links import Links
from coursewise.service.web.rendering import keep_key, render

router = APIRouter()


@router.get("/sign-in")
async def form(request: Request, then: str = "") -> Response:
    return render(request, "error.html", kind="locked", destination=then)


@router.post("/sign-in")
async def sign_in(request: Request, then: str = "") -> Response:
    """The form takes a key, or the whole link that holds one. `then` is the page that was asked for."""
    typed = _key_in((await request.body()).decode(errors="replace")).strip()
    for key in (typed, _key_in(typed.rpartition("?")[2])):
        if by_key(request.app.state.keys, key, public=False).role >= Role.READER:
            # After "./", nothing can lead to another site.
            keep_key(request, response := RedirectResponse(f"./{then}", 303), key)
            return response
    return render(request, "error.html", 401, kind="wrong_key", destination=then)


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    keep_key(request, response := RedirectResponse(Links(request).to(learner=""), 303), "")
    return response


def _key_in(query: str) -> str:
    return parse_qs(query).get("key", [""])[0]
