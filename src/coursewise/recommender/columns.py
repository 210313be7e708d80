"""The catalogue's attributes and details, indexed by value and by size."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Ints
from coursewise.data.dataset import attributes_of, details_of, values_of
from coursewise.errors import InputError, did_you_mean
from coursewise.graph.entities import entity_key
from coursewise.recommender.quantities import DATE, Quantity, read_quantity

_BOUND = re.compile(r"([<>]=?)\s*(.*)", re.DOTALL)
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


@dataclass(frozen=True)
class _Measured:
    """Those values of a column that are numbers or dates, with lengths of time in minutes."""

    rows: Ints
    lows: Doubles
    highs: Doubles
    dimensions: np.ndarray
    units: dict[str, Quantity]  # an example of each


class Column:
    """One attribute or detail of every course."""

    def __init__(self, courses: pl.DataFrame, name: str) -> None:
        self.name, self._size = name, len(courses)
        values = courses.select(row=pl.int_range(pl.len(), dtype=pl.Int32), value=values_of(courses, name))
        self._values = values.explode("value").drop_nulls()

    def having(self, wanted: Iterable[str]) -> Bools:
        """The courses with any of these values, however spelt, and with one that is within all of these bounds."""
        texts = [text.strip() for text in wanted]
        keys = pl.select(entity_key(pl.lit(pl.Series(texts, dtype=pl.String)))).to_series()
        equal, bounds = np.zeros(self._size, bool), []
        for text, key in zip(texts, keys, strict=True):
            # A catalogue may have a value such as "<2 hours".
            if key not in self._holders and (bound := _BOUND.fullmatch(text)):
                bounds.append((bound[1], bound[2]))
            equal[self._holders.get(key, [])] = True
        if not bounds:
            return equal
        return self._within(bounds) & (equal | (len(bounds) == len(texts)))

    @cached_property
    def first_days(self) -> Doubles:
        """Each course's earliest date, in days since 1970; NaN if it has none."""
        days, dated = np.full(self._size, np.nan), self._measured.dimensions == DATE
        np.fmin.at(days, self._measured.rows[dated], self._measured.lows[dated])
        return days

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        keyed = self._values.select("row", key=entity_key(pl.col("value"))).drop_nulls()
        return dict(keyed.group_by("key").agg("row").iter_rows())

    @cached_property
    def _measured(self) -> _Measured:
        read = {text: read_quantity(text) for text in self._values["value"].unique()}
        found = [(row, one) for row, text in self._values.iter_rows() if (one := read[text])]
        return _Measured(
            np.array([row for row, _ in found], np.int32),
            np.array([one.low * one.scale for _, one in found]),
            np.array([one.high * one.scale for _, one in found]),
            np.array([one.dimension for _, one in found], str),
            {one.unit: one for _, one in found},
        )

    def _within(self, bounds: list[tuple[str, str]]) -> Bools:
        measured, mask = self._measured, np.zeros(self._size, bool)
        kept = np.ones(len(measured.rows), bool)
        for sign, text in bounds:
            limit = self._limit(f"{self.name}{sign}{text}", read_quantity(text))
            plain = (measured.dimensions == "") & (limit.unit != DATE)  # taken to be in the limit's unit
            values = (measured.lows if "<" in sign else measured.highs) / np.where(plain, 1, limit.scale)
            kept &= _COMPARISONS[sign](values, limit.low) & (plain | (measured.dimensions == limit.dimension))
        mask[measured.rows[kept]] = True
        return mask

    def _limit(self, condition: str, limit: Quantity | None) -> Quantity:
        """`limit`, in the column's unit if it names none."""
        units = self._measured.units
        if limit is None or limit.low != limit.high:
            raise InputError(f"The filter {condition!r} should end in a number, or in a date like 2027-03-01.")
        if not units:
            raise InputError(f"The filter {condition!r} is a range, but {self.name} holds no numbers or dates.")
        named = sorted(units.keys() - {""})
        if (limit.unit == DATE) != (DATE in units):
            held = "dates, so compare it with one like 2027-03-01" if DATE in units else "numbers, not dates"
            raise InputError(f"The filter {condition!r} cannot be used: {self.name} holds {held}.")
        if not limit.unit and len(named) == 1:
            return limit._replace(unit=named[0])
        if not named or (limit.unit and any(units[unit].dimension == limit.dimension for unit in named)):
            return limit
        raise InputError(f"The filter {condition!r} needs one of the units in {self.name}: {', '.join(named[:10])}.")


class Columns:
    """The columns that filters can name. Each is indexed when it is first used."""

    def __init__(self, courses: pl.DataFrame) -> None:
        self._courses = courses
        self._own = [*attributes_of(courses), *details_of(courses)]
        self._names = {_plain(name): name for name in ("available_until", *self._own)}
        self._indexed: dict[str, Column] = {}

    def __contains__(self, typed: str) -> bool:
        return _plain(typed) in self._names

    def __getitem__(self, typed: str) -> Column:
        if (name := self._names.get(_plain(typed))) is None:
            hint = did_you_mean(typed, self._own) or f" They have: {', '.join(self._own) or 'none'}."
            raise InputError(f"The courses have no attribute {typed!r}.{hint}")
        if name not in self._indexed:
            self._indexed[name] = Column(self._courses, name)
        return self._indexed[name]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())
