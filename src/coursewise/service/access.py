"""Who is calling, and what they may do."""

import hmac
import os
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from coursewise.data.ids import clean_id
from coursewise.data.times import DAY
from coursewise.errors import InputError
from coursewise.record.notes import read_note, write_note

LONGEST_LINK_DAYS = 31
_SHORTEST_KEY = 16


class Role(IntEnum):
    NOBODY = 0
    VISITOR = 1  # the catalogue, and recommendations for an anonymous history
    READER = 2  # also any learner's recommendations
    ADMIN = 3


class Keys(BaseModel):
    admin_key: str = Field(default_factory=lambda: secrets.token_hex(24))
    read_key: str = Field(default_factory=lambda: secrets.token_hex(24))
    link_secret: str = Field(default_factory=lambda: secrets.token_hex(32))
    xapi_key: str = Field(default_factory=lambda: secrets.token_hex(24))  # it opens nothing but /xapi/statements


_REFUSALS = {
    "locked": "This needs a key. Send the header 'Authorization: Bearer KEY', or open the link that serve printed.",
    "wrong_key": "The key is wrong. Send 'Authorization: Bearer KEY', or open the link that serve printed.",
    "altered": "The link's signature is wrong.",
    "expired": "The link has expired. Open the page again from your learning platform.",
    "endless": f"A link lasts {LONGEST_LINK_DAYS} days at most; expires is in seconds.",
}


class RefusalError(HTTPException):
    """An error with a name, by which a page can put it in its own language."""

    def __init__(self, status: int, name: str, detail: str = "") -> None:
        super().__init__(status, detail, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        self.name = name


@dataclass(frozen=True)
class Caller:
    role: Role
    link: Mapping[str, str] = field(default_factory=dict)  # the learner, expires and signature of a valid signed link
    refusal: str = "locked"  # the name of the error, should the role not be enough

    def require(self, role: Role) -> None:
        if self.role >= role:
            return
        if self.role < Role.READER and not self.link:
            raise RefusalError(401, self.refusal, _REFUSALS[self.refusal])
        raise HTTPException(403, "This key or link does not allow that.")

    def require_sight_of(self, learner: str | None) -> None:
        if learner is not None and not self.may_see(learner):
            self.require(Role.READER)

    def may_see(self, learner: str) -> bool:
        return self.role >= Role.READER or self.is_learner(learner)

    def is_learner(self, learner: str) -> bool:
        return bool(self.link) and clean_id(self.link["learner"]) == learner


def load_keys(home: Path) -> Keys:
    """Those made on first start, each unless the environment has one, such as COURSEWISE_ADMIN_KEY."""
    with FileLock(home / "keys.lock"):
        keys = read_note(home / "keys.json", Keys) or Keys()
        if keys.model_fields_set != Keys.model_fields.keys():  # the file is new, or from a release with fewer keys
            write_note(home / "keys.json", keys)
    chosen = {name: os.environ.get(f"COURSEWISE_{name.upper()}") or value for name, value in keys}
    if len(set(chosen.values())) < len(chosen):
        raise InputError("The admin key, the read key, the xAPI key and the link secret must all differ.")
    for name, value in chosen.items():
        if not re.fullmatch(rf"[!-~]{{{_SHORTEST_KEY},}}", value):
            raise InputError(f"The {name} needs {_SHORTEST_KEY} or more ASCII characters, with no spaces.")
    return Keys(**chosen)


def signature_of(secret: str, learner: str, expires: int | str) -> str:
    return hmac.new(secret.encode(), f"{expires}:{learner}".encode(), "sha256").hexdigest()


def signed_link(secret: str, learner: str, expires: int) -> dict[str, str]:
    """Its query. With an empty `learner`, it opens only what `--public` would."""
    return {"learner": learner, "expires": str(expires), "signature": signature_of(secret, learner, expires)}


def by_key(keys: Keys, key: str, public: bool) -> Caller:
    if _same(key, keys.admin_key):
        return Caller(Role.ADMIN)
    if _same(key, keys.read_key):
        return Caller(Role.READER)
    return Caller(Role.VISITOR if public else Role.NOBODY, refusal="wrong_key" if key else "locked")


def by_link(keys: Keys, learner: str, expires: str, signature: str) -> Caller:
    signed = _same(signature, signature_of(keys.link_secret, learner, expires))
    if not (signed and re.fullmatch(r"[0-9]{1,18}", expires)):
        return Caller(Role.NOBODY, refusal="altered")
    if int(expires) < time.time():
        return Caller(Role.NOBODY, refusal="expired")
    if int(expires) > time.time() + LONGEST_LINK_DAYS * DAY:
        return Caller(Role.NOBODY, refusal="endless")
    return Caller(Role.VISITOR, {"learner": learner, "expires": expires, "signature": signature} if learner else {})


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
