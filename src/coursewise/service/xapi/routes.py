"""`/xapi/`: the routes by which a platform, or a learning record store that forwards, writes statements."""

import asyncio
import base64
import hmac
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from uuid import UUID

from fastapi import APIRouter, FastAPI, Request
from starlette.exceptions import HTTPException

from coursewise.record.journal.statements import ConflictError, add_statements
from coursewise.service.access import RefusalError, Role
from coursewise.service.context import caller_of, live_of
from coursewise.service.gate import XAPI_VERSION
from coursewise.service.xapi.matching import Matcher, keep_matching
from coursewise.service.xapi.meaning import report_of
from coursewise.service.xapi.statements import VOIDED, Statement, read_statements

# The routes read their own bodies, so that the key is checked first and a bad statement gets xAPI's 400.
_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": {"type": ["object", "array"]}}}}}


@asynccontextmanager
async def _life(app: FastAPI) -> AsyncIterator[None]:
    matching = asyncio.create_task(keep_matching(app.state.live))
    try:
        yield
    finally:
        matching.cancel()


router = APIRouter(prefix="/xapi", tags=["xAPI"], lifespan=_life)


@router.get("/about", openapi_extra={"security": []})
async def about() -> dict[str, list[str]]:
    """The version of xAPI that is taken."""
    return {"version": [XAPI_VERSION]}


@router.post("/statements", openapi_extra=_BODY)
@router.post("/statements/", include_in_schema=False)
async def post_statements(request: Request) -> list[str]:
    """Take one statement or a list, all or none, under the xAPI key. The answer is their ids, in order."""
    return await _take(request, await _statements_in(request))


@router.put("/statements", status_code=204, openapi_extra=_BODY)
@router.put("/statements/", status_code=204, include_in_schema=False)
async def put_statement(request: Request) -> None:
    """Take one statement, whose id is given in the query as `statementId`."""
    statements = await _statements_in(request)
    if len(statements) != 1:
        raise HTTPException(400, "PUT takes one statement. Send a list with POST.")
    (statement,) = statements
    # Ralph forwards a PUT with the id in the body alone.
    try:
        named = UUID(request.query_params.get("statementId") or str(statement.id))
    except ValueError:
        raise HTTPException(400, "PUT needs the statement's id, a UUID, as statementId in the query.") from None
    if statement.id not in (None, named):
        raise HTTPException(400, "The statement's id differs from statementId in the query.")
    await _take(request, [statement.model_copy(update={"id": named})])


@router.api_route("/statements", methods=["GET", "HEAD"], include_in_schema=False)
async def get_statements(request: Request) -> None:
    _require_key(request)
    raise HTTPException(403, "The xAPI key only writes. Coursewise keeps events, and no statements to read back.")


async def _statements_in(request: Request) -> list[Statement]:
    _require_key(request)
    # The specification asks for the header, but Ralph forwards without it.
    if not re.fullmatch(r"1\.0(\.\d+)?", request.headers.get("x-experience-api-version", XAPI_VERSION)):
        raise HTTPException(400, f"X-Experience-API-Version must be 1.0.0 to {XAPI_VERSION}.")
    return await asyncio.to_thread(read_statements, await request.body(), request.headers.get("content-type", ""))


def _require_key(request: Request) -> None:
    """As the password of Basic authentication, with any user name, or as a bearer token."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    key = credentials.strip().encode() if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            key = base64.b64decode(credentials).partition(b":")[2]
    if hmac.compare_digest(key, request.app.state.keys.xapi_key.encode()):
        return
    try:
        caller_of(request).require(Role.ADMIN)
    except RefusalError:
        detail = "This needs the xAPI key, xapi_key in keys.json. Send it as the password, with any user name."
        raise HTTPException(401, detail, {"WWW-Authenticate": 'Basic realm="xAPI"'}) from None


async def _take(request: Request, statements: Sequence[Statement]) -> list[str]:
    live = live_of(request)
    matcher = Matcher((await live.view()).model, live.config)

    def take() -> list[str]:
        ids, rows, voided = [statement.identity() for statement in statements], [], []
        first = dict(zip(reversed(ids), reversed(statements), strict=True))
        for place, (id_, statement) in enumerate(zip(ids, statements, strict=True)):
            if statement.id is not None and statement != first[id_]:
                raise HTTPException(400, f"Statement {place} has the id of another in the batch. Nothing was stored.")
            if statement.verb.id == VOIDED:
                voided.append(statement.object.id)
            elif (report := report_of(statement)) and (row := matcher.match_new(id_, statement, report)):
                rows.append(row)
        add_statements(live.journal, rows, voided, set_aside=len(ids) - len(rows) - len(voided))
        return ids

    try:
        return await asyncio.to_thread(take)
    except ConflictError as error:
        raise HTTPException(409, str(error)) from None
