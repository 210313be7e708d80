"""From a verified launch to the export's learner and course, by claims that no learner or teacher can choose."""

import re
from dataclasses import dataclass

from coursewise.data.aliases import UNKNOWN, Aliases, Match, spelling
from coursewise.data.ids import clean_id
from coursewise.explain.wording import Language
from coursewise.model import Model
from coursewise.record.export import Export
from coursewise.service.live import Live
from coursewise.service.lti.platforms import Outcome, Platform
from coursewise.service.lti.tokens import Group, Token

CANVAS_VARIABLES = {"canvas_user_id": "$Canvas.user.id", "canvas_course_id": "$Canvas.course.id"}
TRIALS = 5  # the first launches are those of staff, who have no record either

# The claim that holds each kind of id. Moodle's sourcedid is left out: it is the ID number, which users can edit.
_CLAIMS = {
    "moodle": {"platform_id": "sub", "username": "username"},
    "canvas": {"platform_id": "canvas_user_id", "sis_id": "sourcedid", "external_id": "sub"},
    "openedx": {"external_id": "sub", "username": "username"},
    "other": {"external_id": "sub"},
}
_LAYOUTS = {"moodle": "Moodle", "canvas": "Canvas", "openedx": "Open edX"}  # a word in the name of its exports
# A platform sends a variable that it cannot fill in as it stands. And the username 7.0 would be read as learner 7.
_NO_ID = re.compile(r"\$.*|\d+\.0")


@dataclass(frozen=True)
class Arrival:
    outcome: Outcome
    learner: str | None
    problem: str | None
    course: str | None
    language: Language | None


async def arrival_of(token: Token, platform: Platform, live: Live) -> Arrival:
    model = (await live.view()).model
    learner, problem = _learner(token, platform, model)
    view = await live.view(learner)
    has_record = view.history() or view.model.programmes_of(view.learner)
    outcome: Outcome = "unmatched" if problem else "matched" if has_record else "no_record"
    locale = _text(token.launch_presentation, "locale")
    language: Language | None = None if locale is None else "zh" if locale.lower().startswith("zh") else "en"
    return Arrival(outcome, view.learner, problem, _course(token, platform, model).id, language)


def problem_of(platform: Platform, export: Export) -> str | None:
    """For the administrator: why this platform's users are not being matched, if they are not."""
    launches = platform.launches
    are_new = launches.no_record > launches.matched + TRIALS
    return _obstacle(platform, export) or launches.problem or ("all_new" if are_new else None)


def _obstacle(platform: Platform, export: Export) -> str | None:
    """What keeps every user from being matched."""
    if export.log is not None:
        return "no_learners"
    if platform.id_claim != "auto":
        return "off" if platform.id_claim == "none" else None
    if _is_foreign(platform, export):
        return "other_platform"
    aliases = export.aliases()[0]
    known = ({aliases.own_kind} - {UNKNOWN}) | set(aliases.table["kind"].unique())
    sent = _CLAIMS[platform.product].keys()
    if known & sent or (UNKNOWN in known and "external_id" in sent):  # a number or a username must have its kind named
        return None
    return "no_external_ids" if platform.product == "openedx" else "no_shared_id"


def _learner(token: Token, platform: Platform, model: Model) -> tuple[str | None, str | None]:
    """The learner's id, or else the problem. Someone who was erased has neither."""
    if obstacle := _obstacle(platform, model.record.export):
        return None, obstacle
    claims, aliases = _user_claims(token), model.record.export.aliases()[0]
    names = _CLAIMS[platform.product] if platform.id_claim == "auto" else {"id": str(platform.id_claim)}
    ids = {kind: value for kind, name in names.items() if (value := claims[name])}
    if "username" in ids and not _holds_username(aliases, ids["username"]):
        del ids["username"]
    match = model.find_learner(**ids)
    if match.problem == "unknown" and (not ids or aliases.own_kind in names.keys() - ids.keys()):
        return None, "not_sent"
    return match.id, None if match.problem == "erased" else match.problem


def _holds_username(aliases: Aliases, username: str) -> bool:
    """People pick their own usernames, so one that merely equals a learner's id or other alias proves nothing."""
    listed = aliases.table.filter(kind="username", alias=spelling("username", username))
    return aliases.own_kind == "username" or not listed.is_empty()


def _user_claims(token: Token) -> dict[str, str | None]:
    # A teacher can give a Canvas link its own custom values, such as another user's id. An entry in a menu has no
    # link, and so takes the id of its context.
    is_from_menu = token.resource_link.id == _text(token.context, "id")
    return {
        "sub": _id(token.sub),
        "username": _text(token.ext, "user_username") or _id(token.preferred_username),
        "sourcedid": _text(token.lis, "person_sourcedid"),
        "canvas_user_id": _text(token.custom, "canvas_user_id") if is_from_menu else None,
    }


def _course(token: Token, platform: Platform, model: Model) -> Match:
    if platform.id_claim == "none" or _is_foreign(platform, model.record.export):
        return Match()
    key = _text(token.custom, "canvas_course_id") if platform.product == "canvas" else _text(token.context, "id")
    sis_id = _text(token.lis, "course_offering_sourcedid") or _text(token.lis, "course_section_sourcedid")
    match = model.find_course(platform_id=key, sis_id=sis_id, code=_text(token.context, "label"))
    # Tables that have the platform's numbers for learners are taken to have them for courses too.
    has_numbers = (
        platform.id_claim in ("sub", "canvas_user_id") and model.record.export.aliases()[1].own_kind == UNKNOWN
    )
    return model.find_course(id=key) if match.id is None and has_numbers else match


def _is_foreign(platform: Platform, export: Export) -> bool:
    """Whether the export is from another product, whose numbers mean other people and courses."""
    return any(name in export.layout for product, name in _LAYOUTS.items() if product != platform.product)


def _text(group: Group, name: str) -> str | None:
    return _id(group.get(name)) if isinstance(group, dict) else None


def _id(value: object) -> str | None:
    text = str(value) if type(value) in (str, int) else ""
    return text if 0 < len(text) <= 256 and text.isprintable() and not _NO_ID.fullmatch(clean_id(text)) else None
