"""Decides what part each course of a text plays, from the labels and markers around it."""

import re
from collections.abc import Collection

from coursewise.requirements.exclusions import Exclusion
from coursewise.requirements.tokens import SEPARATORS, WORDS, Token, has_course, substitution_at, units
from coursewise.requirements.vocabulary import Kind, Role

_ROLES = {
    Kind.BEFORE: Role.REQUIRED,
    Kind.BEFORE_OR_WITH: Role.CONCURRENT,
    Kind.WITH: Role.COREQUISITE,
    Kind.ASIDE: Role.CONDITION,
    Kind.SCHOOLING: Role.CONDITION,
    Kind.ADVICE: Role.ADVISED,
    Kind.EXAMPLE: Role.ADVISED,
}
GIVE_ROLES = frozenset({*_ROLES, Kind.LABEL, Kind.REPLACES, Kind.REPLACED_BY})
_SETTLED = (Role.ADVISED, Role.EXCLUDED, Role.SUBSTITUTION)  # no later marker changes these
_ENDS_A_PHRASE = SEPARATORS | {Kind.CLOSE}
_JOINERS = (Kind.AND, Kind.OR)
# A sentence about some students only: "Students who have not completed # may enroll with consent".
_SPECIAL_CASE = re.compile(
    r"(?i)\W*(?:note\W+)?(?:for )?(?:\w+ ){0,2}?(?:students?|those)"
    r" (?:who|with|without|completing|taking|lacking|wishing)\b"
)
# A later sentence that tells something of a course, and demands nothing: "Students usually go on to #".
_PROSE = re.compile(r"(?i)\b(?:it is|this course|they|will|may|can|should|would|usually|often|also|accept\w+)\b")
_ABOUT_ORDER = re.compile(r"(?i)^[^;]*\b(?:may|can) be taken (?:out of|in any|in either|separately|independently)")
_DEMAND = re.compile(r"(?i)\b(?:must|requir\w+|need\w*|pre-?req\w*|co-?req\w*|concurrent\w*|should have)\b")


def assign_roles(tokens: list[Token], masked: str, exclusions: list[Exclusion]) -> None:
    """Give each token its role. A marker governs the list that follows it, or else the one that precedes it."""
    named = False
    for sentence in units(tokens, (Kind.STOP,)):
        if not has_course(sentence):
            _govern(sentence, Role.ADVISED if any(one.kind is Kind.ADVICE for one in sentence) else Role.REQUIRED)
            continue
        _apply_labels(sentence)
        for exclusion in exclusions:
            inside = [token for token in sentence if exclusion.start <= token.start < exclusion.stop]
            _govern(inside, Role.EXCLUDED if exclusion.bars else Role.CONDITION)
        for clause in units(sentence, (Kind.SEMICOLON,)):
            _mark_substitution(clause)
        for part in units(sentence, (Kind.LABEL,)):
            for at, marker in enumerate(part):
                if marker.kind in _ROLES:
                    _apply_marker(part, at)
        text = masked[sentence[0].start : sentence[-1].stop]
        about_order = _ABOUT_ORDER.search(text) and not _DEMAND.search(text)
        if about_order or (sentence[0] is not tokens[0] and _is_remark(text, named)):
            _govern(sentence, Role.CONDITION)
        named = True


def _is_remark(sentence: str, after_a_course: bool) -> bool:
    return bool(
        _SPECIAL_CASE.match(sentence) or (after_a_course and _PROSE.search(sentence) and not _DEMAND.search(sentence))
    )


def _govern(tokens: list[Token], role: Role) -> None:
    for token in tokens:
        if token.role not in _SETTLED:
            token.role = role


def _apply_labels(sentence: list[Token]) -> None:
    """A label holds until the next one, the end of its bracket, or a new line that begins with words."""
    roles, named = [Role.REQUIRED], False
    for at, token in enumerate(sentence):
        if token.kind is Kind.LABEL:
            optional = token.role is Role.COREQUISITE and _is_optional(sentence, at)
            roles[-1], named = Role.CONCURRENT if optional else token.role, False
        elif token.kind is Kind.OPEN:
            roles.append(roles[-1])
        elif token.kind is Kind.CLOSE and len(roles) > 1:
            roles.pop()
        elif named and sentence[at - 1].text == "\n" and token.kind in (Kind.WORD, Kind.FILLER, Kind.BEFORE):
            roles[-1] = Role.REQUIRED
        named = named or token.kind is Kind.COURSE
        token.role = roles[-1]


def _mark_substitution(clause: list[Token]) -> None:
    at = substitution_at(clause)
    if at is not None:
        opened = [
            start + 1 for start, one in enumerate(clause[:at]) if one.kind is Kind.OPEN and _is_open(clause, start, at)
        ]
        start = opened[-1] if opened else 0
        _govern(clause[start:at] + (_phrase(clause[at:], (Kind.CLOSE,)) if opened else clause[at:]), Role.SUBSTITUTION)


def _is_open(tokens: list[Token], start: int, stop: int) -> bool:
    return sum((one.kind is Kind.OPEN) - (one.kind is Kind.CLOSE) for one in tokens[start:stop]) > 0


def _is_optional(sentence: list[Token], at: int) -> bool:
    """Whether a corequisite is one alternative among prerequisites: "# or concurrent enrollment in #"."""
    before = [token.kind for token in sentence[:at] if token.kind is not Kind.FILLER and token.text != "a"]
    in_option = Kind.ITEM in before and Kind.OR in before
    return Kind.COURSE in before and (before[-1] is Kind.OR or before[-2:] == [Kind.OR, Kind.OPEN] or in_option)


def _apply_marker(sentence: list[Token], at: int) -> None:
    marker = sentence[at]
    role = _ROLES[marker.kind]
    if marker.kind is Kind.WITH and _is_optional(sentence, at):
        role = Role.CONCURRENT
    if role in (Role.REQUIRED, Role.COREQUISITE, Role.CONCURRENT) and _is_aside(sentence, at):
        return
    if _leads(sentence, at):
        _govern(_following(sentence, at), role)
    elif marker.kind in (Kind.ADVICE, Kind.WITH, Kind.BEFORE_OR_WITH):
        _govern(_preceding(sentence, at) + _phrase(sentence[at:]), role)
    elif marker.kind is not Kind.SCHOOLING:
        _govern([marker], role)


def _phrase(tokens: list[Token], ends: Collection[Kind] = _ENDS_A_PHRASE) -> list[Token]:
    """The tokens up to the first of `ends`."""
    return tokens[: next((at for at, token in enumerate(tokens) if token.kind in ends), len(tokens))]


def _is_aside(sentence: list[Token], at: int) -> bool:
    """Whether the marker is inside one such as "may not be taken concurrently with"."""
    before = _phrase(sentence[at::-1], (Kind.COMMA, Kind.SEMICOLON, Kind.CLOSE))
    return sentence[at].role is Role.CONDITION and any(token.kind is Kind.ASIDE for token in before)


def _leads(sentence: list[Token], at: int) -> bool:
    """Whether the marker speaks of courses that come after it."""
    marker, after = sentence[at], sentence[at + 1 :]
    if marker.kind is Kind.SCHOOLING:
        # "A placement score, showing knowledge of #", but not "placement, #" or "placement or #".
        near = _phrase(after, (Kind.OR, Kind.AND, Kind.SEMICOLON, Kind.COLON, Kind.SLASH, Kind.CLOSE))
        place = next((place for place, token in enumerate(near) if token.kind is Kind.COURSE), 0)
        return place > 0 and near[place - 1].kind in WORDS | {Kind.FILLER} and marker.text.lower() == "placement"
    if has_course(_phrase(after)):
        return True
    if marker.kind is Kind.ADVICE:
        return at == 0 and has_course(after)  # "Recommended, but not required: #"
    # Other words may come between: "not for juniors or seniors who took #".
    nearby = has_course(_phrase(after, (Kind.AND, Kind.COMMA, Kind.SEMICOLON, Kind.CLOSE)))
    if marker.kind is Kind.ASIDE:
        return nearby and marker.text.lower() != "no"
    return nearby and marker.kind is Kind.WITH and not has_course(sentence[:at])


def _following(sentence: list[Token], at: int) -> list[Token]:
    """To the end of the clause or bracket, or to an ", and" that closes no list. A heading has the whole sentence."""
    heading = at == 0 and sentence[at].kind is Kind.ADVICE
    depth, listed = 0, False
    for stop in range(at + 1, len(sentence)):
        kind = sentence[stop].kind
        depth += (kind is Kind.OPEN) - (kind is Kind.CLOSE)
        if depth < 0 or (kind is Kind.SEMICOLON and not heading and not depth):
            return sentence[at:stop]
        if kind in (Kind.COMMA, Kind.ITEM) and not depth and not heading and has_course(sentence[at:stop]):
            joined = stop + 1 < len(sentence) and sentence[stop + 1].kind in _JOINERS
            if (joined and not listed) or (kind is Kind.ITEM and Kind.ITEM in (one.kind for one in sentence[:at])):
                return sentence[at:stop]
            listed = not joined
    return sentence[at:]


def _preceding(sentence: list[Token], at: int) -> list[Token]:
    """What a marker such as "is recommended" or "may be taken concurrently" is said of."""
    marker = sentence[at]
    words = [token.text.lower() for token in sentence[max(at - 2, 0) : at + 1]]
    plural = words[-1].startswith(("both", "all")) or "are" in words
    # Advice reaches back over a whole list; "or concurrent registration" only over the last demand.
    narrow = marker.kind is not Kind.ADVICE and not plural
    quantified = any(token.kind in (Kind.SOME_OF, Kind.ALL_OF) for token in sentence[:1])
    depth, joined, begun, in_choice = 0, False, False, False
    for start in range(at, 0, -1):
        token = sentence[start - 1]
        depth += (token.kind is Kind.CLOSE) - (token.kind is Kind.OPEN)
        if depth < 0:
            # "# (recommended)" speaks of the course before the bracket.
            return sentence[start if begun else max(start - 2, 0) : at]
        if depth == 0:
            in_one_list = plural or (quantified and "is" in words)
            in_choice = in_choice or (begun and token.kind is Kind.COMMA and sentence[start].kind is Kind.OR)
            new_item = token.kind is Kind.COMMA and not in_one_list and not _in_list(sentence, start - 1, joined)
            pauses = () if in_choice else (Kind.COMMA,)  # the commas of "A, B, or C" are within one demand
            new_demand = token.text == "required" or (narrow and token.kind in (Kind.AND, *pauses))
            if token.kind is Kind.SEMICOLON or (begun and (new_item or new_demand)):
                return sentence[start:at]
            joined = joined or token.kind in _JOINERS
        begun = begun or token.kind is Kind.COURSE or token.kind in WORDS
    return sentence[:at]


def _in_list(sentence: list[Token], comma: int, joined: bool) -> bool:
    """Whether this comma is one of "A, B and C" or "A, B, or C", and not the end of an earlier statement."""
    item = _phrase(sentence[:comma][::-1], (Kind.COMMA, Kind.SEMICOLON))
    plain = has_course(item) and not any(token.kind in _JOINERS for token in item[:-1])
    if sentence[comma + 1].kind in _JOINERS:
        return plain and (sentence[comma + 1].kind is Kind.OR or sentence[comma - len(item) - 1].kind is Kind.COMMA)
    return plain and joined
