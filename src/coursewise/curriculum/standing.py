"""How far into their studies a learner must be for a course: "72 units of credit", "junior standing"."""

import re
from functools import lru_cache
from typing import NamedTuple

_AMOUNTS = {"six": 6, "nine": 9, "twelve": 12, "thirty": 30, "forty-five": 45, "sixty": 60, "ninety": 90}
_YEARS = (
    r"freshm[ae]n|first|1st|大一|一年级",
    r"sophomores?|second|2nd|大二|二年级",
    r"juniors?|third|3rd|upper.division|大三|三年级",
    r"seniors?|fourth|4th|大四|四年级",
)
_YEAR = "|".join(_YEARS)
_MENTION = re.compile(
    rf"(?<![\w.])(?P<amount>[0-9]{{1,3}}|{'|'.join(_AMOUNTS)})\+?\s?(?:(?:semester|quarter|earned|completed) )?"
    r"(?:uocs?|units?|credits|credit (?:hours|points)|hours|ects|cp)"
    r"(?![a-z]| (?:of )?(?:work|clinic|practic|field|exper|per |a week|high.school|secondary))"
    r"|(?P<chinese>[0-9]{1,3})\s?个?学分"
    rf"|\b(?P<year>{_YEAR})\b(?:\W+(?:or|and|year|level|class|higher|above|graduate|undergraduate|{_YEAR})\b)*"
    r"\W+(?:standing|status|(?<=year )students|(?<=s )only)\b"
    rf"|(?:(?:restricted|limited|(?<!not )open(?: only)?) to|must be(?: an?)?) (?P<limited>{_YEAR})\b"
    rf"|completion of (?:the )?(?:academic )?(?P<completed>{_YEAR}).year\b(?=\s*(?:$|[.;,]|in |or |and |is ))"
    r"|(?P<chinese_year>大[一二三四]|[一二三四]年级)"
)
_NO_DEMAND = re.compile(
    r"recommend|prefer|maximum|at most|up to|(?:more|fewer|less) than|not (?:open|available)|repeat|建议|不超过"
)
_PART_OF_IT = re.compile(r"\binclud|of which|其中")
_ALTERNATIVE = re.compile(r"\bor\b|或")
_SENTENCE_END = re.compile(r"\.(?![0-9])|[;。；\n]")
_SENIOR_WORK = re.compile(
    r"\bsenior (?:honou?rs )?(?:thesis|capstone|design|project|seminar|research)\b(?! (?:manage|lead|engineer))",
    re.IGNORECASE,
)


class Standing(NamedTuple):
    credits: float = 0  # earned beforehand
    years: int = 0  # of study, completed beforehand


@lru_cache(maxsize=20_000)
def standings_in(text: str) -> tuple[Standing, ...]:
    """The standings of which the text asks for one; none if it asks for no standing."""
    text = text.casefold()
    found: list[Standing] = []
    end = 0
    for mention in _MENTION.finditer(text):
        before = _SENTENCE_END.split(text[: mention.start()])[-1]
        after = _SENTENCE_END.split(text[mention.end() :])[0]
        if _NO_DEMAND.search(before[-40:]) or re.match(r"\W*(?:is |are )?(?:recommended|preferred)", after):
            continue
        asked = _standing(mention)
        if not found or (_ALTERNATIVE.search(text, end, mention.start()) and not _PART_OF_IT.search(before)):
            found.append(asked)
        else:
            found[-1] = Standing(max(found[-1].credits, asked.credits), max(found[-1].years, asked.years))
        end = mention.end()
    return tuple(found)


def standings_by_title(title: str) -> tuple[Standing, ...]:
    """A catalogue seldom spells out that a "Senior Thesis" is for seniors."""
    return (Standing(years=3),) if _SENIOR_WORK.search(title) else ()


def _standing(mention: re.Match[str]) -> Standing:
    if amount := mention["amount"] or mention["chinese"]:
        return Standing(credits=_AMOUNTS.get(amount) or int(amount))
    year = mention["year"] or mention["limited"] or mention["completed"] or mention["chinese_year"]
    before = next(done for done, names in enumerate(_YEARS) if re.fullmatch(names, year))
    return Standing(years=before + bool(mention["completed"]))
