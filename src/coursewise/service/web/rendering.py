"""From a template to a response: its language, its links and its headers."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from coursewise.explain.wording import LANGUAGES, Language
from coursewise.service.access import Role
from coursewise.service.context import caller_of

WORDS: dict[str, list[str]] = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'; frame-ancestors "


def language_of(request: Request) -> Language:
    wanted = request.query_params.get("lang") or request.headers.get("accept-language", "")
    return "zh" if wanted.lower().startswith("zh") else "en"


def render(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    caller, language, query = caller_of(request), language_of(request), request.query_params
    side = LANGUAGES.index(language)
    # A frame may have no cookies, so each link hands on the signature.
    carried = {name: query[name] for name in ("learner", "lang") if name in query and status != 401} | dict(caller.link)
    root = "../" * (request.scope["path"].count("/") - 1) or "./"  # relative, to work under any prefix

    def link(page: str = "", **parameters: str) -> str:
        given = urlencode({name: value for name, value in (carried | parameters).items() if value})
        return f"{root}{page}?{given}".removesuffix("?")

    html = _TEMPLATES.get_template(template).render(
        say=lambda word, **blanks: WORDS[word][side].format(**blanks),
        name_of=lambda name: WORDS[f"of_{name}"][side] if f"of_{name}" in WORDS else _readable(name),
        link=link,
        root=root,
        carried=carried,
        language=language,
        in_other_language="?" + urlencode({**query, **caller.link, "lang": LANGUAGES[1 - side]}),
        is_admin=caller.role is Role.ADMIN,
        is_learner=bool(caller.link),
        is_let_in=caller.role >= Role.VISITOR,
        **values,
    )
    # What a key's holder sees is never framed, so that no other site can steer their clicks.
    framing = "'none'" if caller.role >= Role.READER else "*"
    response = HTMLResponse(html, status, {"Content-Security-Policy": _POLICY + framing})
    if "key" in request.scope and caller.role >= Role.READER:
        secure = request.url.scheme == "https"
        response.set_cookie(request.app.state.cookie, request.scope["key"], secure=secure, httponly=True)
    return response


def error_page(request: Request, status: int, detail: str, headers: Mapping[str, str] | None) -> Response:
    kind = {401: "locked", 403: "forbidden", 404: "missing"}.get(status, "refused" if status < 500 else "broken")
    if status == 401 and request.scope.get("signed"):
        kind = "expired"
    response = render(request, "error.html", status, kind=kind, code=status, detail=detail)
    response.headers.update(headers or {})
    return response


def _readable(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
