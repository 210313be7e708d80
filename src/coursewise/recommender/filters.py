"""Filters as people write them: `level=Beginner`, `price<100`, or a course's id."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np

from coursewise.data.arrays import Bools, Ints
from coursewise.errors import InputError
from coursewise.recommender.catalogue import Catalogue, several

Amount = TypeVar("Amount", int, float)
Where = Mapping[str, str | Iterable[str]] | Iterable[str]

_CONDITION = re.compile(r"([^=<>]+)(?:=|(?=[<>]))(.*)", re.DOTALL)


def matching(catalogue: Catalogue, where: Where) -> Bools:
    """The courses that meet every condition. An attribute's values are alternatives, and its bounds all hold."""
    mask = np.ones(len(catalogue.ids), bool)
    for attribute, values in by_attribute(where).items():
        # No value holds a bar, since it is what separates them in a catalogue.
        mask &= catalogue.columns[attribute].having(part for one in values for part in one.split("|"))
    return mask


def selected_by(catalogue: Catalogue, selector: str) -> Bools:
    """The courses that a boost or a reservation names: by one condition, or by ids with bars between them."""
    if selector not in catalogue.rows and _CONDITION.fullmatch(selector):
        return matching(catalogue, [selector])
    mask = np.zeros(len(catalogue.ids), bool)
    mask[named_by(catalogue, selector)] = True
    return mask


def named_by(catalogue: Catalogue, selector: str) -> Ints:
    """The courses that a selector names one by one; none if it is a condition."""
    return catalogue.rows_named([selector] if selector in catalogue.rows else ids_in(selector))


def ids_in(selector: str) -> list[str]:
    """The course ids in a selector; none if it is a condition."""
    return [] if _CONDITION.fullmatch(selector) else [part.strip() for part in selector.split("|")]


def boost_in(texts: Iterable[str] | None) -> dict[str, float]:
    """The rule `boost`, as the command and the API write it."""
    return _amounts(texts, float, "A boost ends in a number, as in CS101=2 or level=advanced=0.5.")


def reserve_in(texts: Iterable[str] | None) -> dict[str, int]:
    """The rule `reserve`, as the command and the API write it."""
    return _amounts(texts, int, "A reservation ends in a whole number of places, as in new=1 or category=Design=2.")


def _amounts(texts: Iterable[str] | None, kind: Callable[[str], Amount], how: str) -> dict[str, Amount]:
    parts = [text.rpartition("=") for text in texts or ()]
    with suppress(ValueError):
        if all(name.strip() for name, _, _ in parts):
            return {name.strip(): kind(amount) for name, _, amount in parts}
    raise InputError(how)


def by_attribute(conditions: Where) -> dict[str, list[str]]:
    """`price<100` gives `{"price": ["<100"]}`."""
    if isinstance(conditions, Mapping):
        return {name: list(map(str, several(values))) for name, values in conditions.items()}
    grouped = defaultdict(list)
    for text in map(str, several(conditions)):
        if (found := _CONDITION.fullmatch(text)) is None:
            raise InputError(
                f"The filter {text!r} cannot be read. Write it like level=Beginner, price<100 or starts>=2027-03-01."
            )
        grouped[found[1].strip()].append(found[2])
    return grouped
