"""Prices, lengths and dates, as catalogues and filters write them."""

import re
import time
import unicodedata
from datetime import date
from math import inf
from typing import NamedTuple

from coursewise.data.times import DAY

DATE, MINUTE = "a date", "minutes"  # the units that all dates, and all lengths of time, are converted to

_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)")
_TODATE = re.compile(r"today(?:\s*([-+ ])\s*(\d{1,5}))?")  # in a URL, an unescaped + arrives as a space
_NUMBER = re.compile(r"(?:^-)?(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)")
_THROUGH = re.compile(r"[-–—~至到]|\b(?:to|or)\b")
_HEDGES = re.compile(r"\b(?:about|approx\w*|around|from|only|total)\b|[约起+\s.,()]")
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?")
_FREE = re.compile(r"free\b|gratis|gratuit|kostenlos|no (?:charge|cost|fee)|免费")
_MINUTES_IN = {
    name: minutes
    for names, minutes in {
        "s sec second 秒": 1 / 60,
        "m min minute 分钟": 1,
        "h hr hour 小时": 60,
        "d day 天": 1440,
        "w wk week 周": 7 * 1440,
        "month 个月": 30 * 1440,
        "year 年": 365 * 1440,
    }.items()
    for name in names.split()
}
_CURRENCY_OF = {
    name: names.split()[0]
    for names in ("$ usd us$ dollar 美元", "€ eur euro", "£ gbp", "¥ 元 ¥元 rmb cny")
    for name in names.split()
}


class Quantity(NamedTuple):
    """A value. `low` and `high` differ for one such as "3-5 hours"."""

    low: float
    high: float
    unit: str = ""  # as written, in the singular and without spaces

    @property
    def dimension(self) -> str:
        """Equal for units that can be converted into each other."""
        return MINUTE if self.unit in _MINUTES_IN else self.unit

    @property
    def scale(self) -> float:
        return _MINUTES_IN.get(self.unit, 1)


def today() -> int:
    """Days since 1970, in UTC."""
    return int(time.time() // DAY)


def read_quantity(written: str) -> Quantity | None:
    """None for text that holds neither a number nor a date. A date counts in whole days since 1970."""
    text = unicodedata.normalize("NFKC", written).casefold().strip()
    if _FREE.match(text):
        return Quantity(0, 0)
    if found := _TODATE.fullmatch(text):
        day = today() + int(found[2] or 0) * (-1 if found[1] == "-" else 1)
        return Quantity(day, day, DATE)
    if found := _CLOCK.fullmatch(text):
        minutes = int(found[1]) * 60 + int(found[2]) + int(found[3] or 0) / 60
        return Quantity(minutes, minutes, "minute")
    try:
        if found := _DATE.match(text):
            day = (date(*map(int, found.groups())) - date(1970, 1, 1)).days
            return Quantity(day, day, DATE)
        return _with_unit(text)
    except ValueError:  # 30 February, or 1.2.3
        return None


def _with_unit(text: str) -> Quantity | None:
    words = _NUMBER.split(text)  # before each number, and after the last
    unit = _unit(words[0] + words[-1])
    numbers = [_number(digits, is_price=unit in _CURRENCY_OF) for digits in _NUMBER.findall(text)]
    if len(numbers) == 1:
        return Quantity(numbers[0], inf if "+" in words[1] else numbers[0], unit)
    if len(numbers) == 2 and _THROUGH.search(words[1]) and _unit(_THROUGH.sub("", words[1])) in ("", unit):
        return Quantity(min(numbers), max(numbers), unit)
    if numbers and all(_unit(word) in _MINUTES_IN for word in words[1:]):  # "1 h 30 min"
        minutes = sum(number * _MINUTES_IN[_unit(word)] for number, word in zip(numbers, words[1:], strict=True))
        return Quantity(minutes, minutes, "minute")
    return None


def _unit(words: str) -> str:
    unit = re.sub(r"(?<=[a-z]{2})s$", "", _HEDGES.sub("", words))
    return _CURRENCY_OF.get(unit, unit)


def _number(digits: str, is_price: bool) -> float:
    """The last mark is the decimal one, except in 1,200, in 1.200.000 and in a price such as 1.200 €."""
    digits = re.sub("[ '’]", "", digits)
    marks = re.findall("[.,]", digits)
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}", digits)
    if grouped and len(set(marks)) == 1 and (is_price or marks != ["."]):
        return float(digits.replace(marks[0], ""))
    return float(digits.replace("." if marks[-1:] == [","] else ",", "").replace(",", "."))
