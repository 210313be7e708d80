"""Decides which of the courses in a text are required, from the markers around them."""

from coursewise.requirements.tokens import SEPARATORS, Role, Token, units
from coursewise.requirements.vocabulary import Kind

_ROLES = {
    Kind.BEFORE: Role.REQUIRED,
    Kind.BEFORE_OR_WITH: Role.CONCURRENT,
    Kind.WITH: Role.CONDITION,
    Kind.ASIDE: Role.CONDITION,
    Kind.ADVICE: Role.ADVISED,
    Kind.EXAMPLE: Role.ADVISED,
}


def assign_roles(tokens: list[Token]) -> None:
    """Give each token its role. A marker governs the list that follows it, or else the one that precedes it."""
    for sentence in units(tokens, (Kind.STOP,)):
        for at, marker in enumerate(sentence):
            if marker.kind not in _ROLES:
                continue
            role, governed = _ROLES[marker.kind], _following(sentence, at)
            before = [token.kind for token in sentence[max(at - 2, 0) : at]]
            alternative = before[-1:] == [Kind.OR] or before == [Kind.OR, Kind.FILLER]
            if marker.kind is Kind.WITH and alternative and _has_course(_preceding(sentence, at)):
                role = Role.CONCURRENT  # "CS 225 or concurrent registration"
            if not _leads(sentence, at):
                looks_back = marker.kind in (Kind.ADVICE, Kind.WITH, Kind.BEFORE_OR_WITH)
                governed = _preceding(sentence, at) + _phrase(sentence[at:]) if looks_back else []
            for token in (marker, *governed):
                # Advice stands whatever else is said: "Recommended: credit or concurrent registration in CS 225".
                if token.role is not Role.ADVISED and not (role is Role.REQUIRED and _is_aside(sentence, at)):
                    token.role = role


def _has_course(tokens: list[Token]) -> bool:
    return any(token.kind is Kind.COURSE for token in tokens)


def _phrase(tokens: list[Token], ends: tuple[Kind, ...] = (*SEPARATORS, Kind.CLOSE)) -> list[Token]:
    """The tokens up to the first of `ends`."""
    return tokens[: next((at for at, token in enumerate(tokens) if token.kind in ends), len(tokens))]


def _is_aside(sentence: list[Token], at: int) -> bool:
    """Whether the marker is inside one such as "not open to students who have completed"."""
    return any(token.kind is Kind.ASIDE for token in _phrase(sentence[at::-1], (Kind.COMMA, Kind.SEMICOLON)))


def _leads(sentence: list[Token], at: int) -> bool:
    """Whether the marker speaks of courses that come after it."""
    marker, after = sentence[at], sentence[at + 1 :]
    if _has_course(_phrase(after)):
        return True
    if marker.text == "placement":
        # "A placement score, showing knowledge of MATH 112", but not "placement, MATH 112" or "placement or MATH 112".
        return _has_course(_phrase(after, (Kind.OR, Kind.AND, Kind.SEMICOLON))) and after[0].kind is Kind.WORD
    if marker.kind is Kind.ADVICE:
        return at == 0 and _has_course(after)  # "Recommended, but not required: CS 225"
    # Other words may come between: "not open to juniors or seniors who took CS 225".
    nearby = _has_course(_phrase(after, (Kind.AND, Kind.COMMA, Kind.SEMICOLON, Kind.CLOSE)))
    if marker.kind is Kind.ASIDE:
        return nearby and marker.text != "no"
    return nearby and marker.kind is Kind.WITH and not _has_course(sentence[:at])


def _following(sentence: list[Token], at: int) -> list[Token]:
    """To the end of the clause or bracket, or to an ", and" that closes no list. A heading has the whole sentence."""
    heading = at == 0 and sentence[at].kind is Kind.ADVICE
    depth, listed = 0, False
    for stop in range(at + 1, len(sentence)):
        kind = sentence[stop].kind
        depth += (kind is Kind.OPEN) - (kind is Kind.CLOSE)
        if depth < 0 or (kind is Kind.SEMICOLON and not heading and not depth):
            return sentence[at:stop]
        if kind is Kind.COMMA and not depth and not heading and _has_course(sentence[at:stop]):
            joined = stop + 1 < len(sentence) and sentence[stop + 1].kind in (Kind.AND, Kind.OR)
            if joined and not listed:
                return sentence[at:stop]
            listed = not joined
    return sentence[at:]


def _preceding(sentence: list[Token], at: int) -> list[Token]:
    """What a marker such as "is recommended" or "may be taken concurrently" is said of."""
    marker = sentence[at]
    plural = marker.text.startswith(("both", "all")) or any(one.text == "are" for one in sentence[max(at - 2, 0) : at])
    # Advice reaches back over a whole list; "or concurrent registration" only over the last demand.
    narrow = marker.kind is not Kind.ADVICE and not plural
    depth, joined, begun = 0, False, False
    for start in range(at, 0, -1):
        token = sentence[start - 1]
        depth += (token.kind is Kind.CLOSE) - (token.kind is Kind.OPEN)
        if depth < 0:
            # "CS 225 (recommended)" speaks of the course before the bracket.
            return sentence[start if begun else max(start - 2, 0) : at]
        if depth == 0:
            new_item = token.kind is Kind.COMMA and not plural and not _in_list(sentence, start - 1, joined)
            new_demand = token.text == "required" or (narrow and token.kind in (Kind.AND, Kind.COMMA))
            if token.kind is Kind.SEMICOLON or (begun and (new_item or new_demand)):
                return sentence[start:at]
            joined = joined or token.kind in (Kind.AND, Kind.OR)
        begun = begun or token.kind in (Kind.COURSE, Kind.WORD)
    return sentence[:at]


def _in_list(sentence: list[Token], comma: int, joined: bool) -> bool:
    """Whether this comma is one of "A, B and C" or "A, B, or C", and not the end of an earlier statement."""
    item = _phrase(sentence[:comma][::-1], (Kind.COMMA, Kind.SEMICOLON))
    plain = _has_course(item) and not any(token.kind in (Kind.AND, Kind.OR) for token in item[:-1])
    if sentence[comma + 1].kind in (Kind.AND, Kind.OR):
        return plain and (sentence[comma + 1].kind is Kind.OR or sentence[comma - len(item) - 1].kind is Kind.COMMA)
    return plain and joined
