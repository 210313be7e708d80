"""The parts of an xAPI 1.0.3 statement that are read. The others are neither checked nor kept."""

from email import message_from_bytes
from typing import Annotated, Any, Literal, Self
from uuid import NAMESPACE_URL, UUID, uuid4, uuid5

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError, model_validator
from pydantic_core import from_json
from starlette.exceptions import HTTPException

from coursewise.service.api.requests import LARGEST_BATCH, Dated

VOIDED = "http://adlnet.gov/expapi/verbs/voided"

# A name must fit the routes that export and erase a learner.
Name = Annotated[str, StringConstraints(min_length=1, max_length=240)]


class Account(BaseModel):
    name: Name
    home_page: str = Field("", alias="homePage", max_length=2000)


class Actor(BaseModel):
    type: Literal["Agent", "Group"] = Field("Agent", alias="objectType")
    account: Account | None = None
    mbox: Name | None = None
    mbox_sha1sum: Name | None = None
    openid: Name | None = None

    @model_validator(mode="after")
    def _identified(self) -> Self:
        if self.type == "Agent" and sum(map(bool, (self.account, self.mbox, self.mbox_sha1sum, self.openid))) != 1:
            raise ValueError("an agent has exactly one of account, mbox, mbox_sha1sum and openid")
        return self


class Verb(BaseModel):
    id: str


class Definition(BaseModel):
    type: str | None = None
    extensions: dict[str, Any] | None = None


class Object(BaseModel):
    type: Literal["Activity", "StatementRef", "Agent", "Group", "SubStatement"] = Field("Activity", alias="objectType")
    id: str = ""
    definition: Definition | None = None

    @model_validator(mode="after")
    def _identified(self) -> Self:
        if self.type == "Activity" and not self.id:
            raise ValueError("an activity needs an id")
        if self.type == "StatementRef":
            try:
                self.id = str(UUID(self.id))
            except ValueError:
                raise ValueError("the id of a StatementRef is a UUID") from None
        return self


class Result(BaseModel):
    success: bool | None = None
    completion: bool | None = None


class Context(BaseModel):
    extensions: dict[str, Any] | None = None


class Statement(Dated):
    model_config = ConfigDict(extra="ignore")

    id: UUID | None = None
    actor: Actor
    verb: Verb
    object: Object
    result: Result | None = None
    context: Context | None = None

    @model_validator(mode="after")
    def _voids_a_statement(self) -> Self:
        if self.verb.id == VOIDED and self.object.type != "StatementRef":
            raise ValueError("the object of a voiding statement is a StatementRef")
        return self

    def identity(self) -> str:
        """Its id. Moodle sends none, so one is made from the content, and a retry gets the same."""
        if self.id is None and self.timestamp is not None:
            return str(uuid5(NAMESPACE_URL, self.model_dump_json(exclude={"context"}, exclude_defaults=True)))
        return str(self.id or uuid4())


_BATCH = TypeAdapter(Annotated[list[Statement], Field(fail_fast=True)])


def read_statements(body: bytes, content_type: str) -> list[Statement]:
    """One statement or a list. An error names the place, and never repeats what was sent."""
    if content_type.lower().startswith("multipart/"):  # the statements come first, and attachments after them
        parts = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body).walk()
        first = next((part.get_payload(decode=True) for part in parts if not part.is_multipart()), None)
        body = first if isinstance(first, bytes) else b""
    try:
        sent = from_json(body, allow_inf_nan=False)
    except ValueError:
        raise HTTPException(400, "The body is not JSON. Send one statement, or a list of them.") from None
    if isinstance(sent, list) and len(sent) > LARGEST_BATCH:
        raise HTTPException(413, f"A batch holds {LARGEST_BATCH:,} statements at most. Send it in parts.")
    try:
        return _BATCH.validate_python(sent if isinstance(sent, list) else [sent])
    except ValidationError as error:
        problem = error.errors()[0]
        place, *path = problem["loc"]
        where = f", {'.'.join(map(str, path))}" if path else ""
        raise HTTPException(400, f"Statement {place}{where}: {problem['msg']}. Nothing was stored.") from None
