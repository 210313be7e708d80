"""The rules of a request, from the user's terms to arrays."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import TypedDict, TypeVar, cast

import numpy as np

from coursewise.data.arrays import Bools, Floats
from coursewise.errors import InputError, did_you_mean
from coursewise.ranking.suitability import Guide, find_translations
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.filters import Where, matching, named_by, selected_by

LONGEST_LIST = 10_000
LONGEST_TEXT = 10_000
BOOST_RANGE = (1e-6, 1e6)

Options = TypeVar("Options", bound=Mapping[str, object])


class Rules(TypedDict, total=False):
    """They combine, and apply before a list is cut to `k`. None of them brings back a hidden or taken course."""

    only: Iterable[str] | None
    exclude: Iterable[str] | None
    where: Where | None  # ["level=Beginner", "price<100"], or {"level": "Beginner", "price": "<100"}
    boost: Mapping[str, float] | None  # a course id, or one such condition, to a factor on the score
    reserve: Mapping[str, int] | None  # "new", a condition or course ids, to the places kept for them in each ten
    diversity: float  # from 0 to 1
    include_locked: bool | None  # also courses whose requirement is unmet; by default only those that match interests
    any_level: bool  # do not hold back placeholders, or courses that are behind the learner or far ahead
    other_versions: bool  # whether one place in ten may go to another version of a taken course; by default it may
    programme: str | Iterable[str] | None  # favour what counts toward these; by default the learner's own
    programme_only: bool  # only courses that count toward an open requirement


def reusable(options: Options) -> Options:
    """With each generator as a list, since one request may read an option several times."""
    return cast(Options, {name: list(one) if isinstance(one, Iterator) else one for name, one in options.items()})


def allowed_by(catalogue: Catalogue, rules: Rules, ended: bool = False) -> Bools:
    for name in rules.keys() - Rules.__optional_keys__:
        raise TypeError(f"There is no rule named {name!r}.{did_you_mean(name, Rules.__optional_keys__)}")
    allowed = catalogue.visible.copy() if ended else catalogue.offered()
    if (only := rules.get("only")) is not None:
        allowed &= np.bincount(catalogue.rows_named(only), minlength=len(allowed)) > 0
    if (excluded := rules.get("exclude")) is not None:
        groups = catalogue.curriculum.groups
        allowed &= ~np.isin(groups, groups[catalogue.rows_named(excluded)])
    if where := rules.get("where"):
        allowed &= matching(catalogue, where)
    return allowed


def boost_of(catalogue: Catalogue, rules: Rules) -> Floats | None:
    if not (boost := rules.get("boost")):
        return None
    factors = np.ones(len(catalogue.ids), np.float32)
    for name, factor in boost.items():
        if not BOOST_RANGE[0] <= factor <= BOOST_RANGE[1]:
            raise InputError(
                f"The boost for {name!r} is {factor}. Use a factor above 0, such as 2 or 0.5, up to a million."
            )
        boosted = selected_by(catalogue, str(name))
        factors[boosted] = np.clip(factors[boosted] * factor, *BOOST_RANGE)
    return factors


def guide_under(guide: Guide, catalogue: Catalogue, rules: Rules, allowed: Bools) -> Guide:
    """A course that a boost names by its id is not held back."""
    if catalogue.is_multilingual and guide.translations[~allowed].any():
        guide = guide._replace(translations=find_translations(catalogue.outline, allowed))
    if rules.get("reserve") and catalogue.is_multilingual:  # a reserved place judges every course by its language
        guide = guide._replace(judged=guide.judged | (guide.languages >= 0))
    boosts = (rules.get("boost") or {}).items()
    if named := [row for name, factor in boosts if factor > 1 for row in named_by(catalogue, str(name))]:
        guide = guide._replace(judged=guide.judged.copy())
        guide.judged[named] = False
    any_level, other_versions = bool(rules.get("any_level")), bool(rules.get("other_versions", True))
    return guide._replace(any_level=any_level, other_versions=other_versions)


def diversity_of(rules: Rules) -> float:
    diversity = float(rules.get("diversity", 0))
    if not 0 <= diversity <= 1:
        raise InputError(f"The diversity is {diversity}. Use a number from 0 to 1.")
    return diversity


def check_length(k: int, offset: int = 0) -> int:
    """How far down the list a page reaches."""
    if not isinstance(k, Integral) or not isinstance(offset, Integral):
        raise InputError(f"k and offset must be whole numbers, not {k!r} and {offset!r}.")
    if k < 1 or offset < 0 or k + offset > LONGEST_LIST:
        raise InputError(f"k must be at least 1 and offset at least 0, and a list ends at {LONGEST_LIST:,} courses.")
    return int(k + offset)


def check_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The text is longer than {LONGEST_TEXT:,} characters. Shorten it.")
    return text
