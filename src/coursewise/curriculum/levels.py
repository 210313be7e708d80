"""How advanced each course is, in years of study: 1 for an entry course, 4 for a final year, and `GRADUATE`.

No numbering is assumed. Course numbers count only if the catalogue's own words and prerequisites rise with them, and
its words tell where the graduate courses begin.
"""

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Floats, Ints, owners_of
from coursewise.data.links import Links
from coursewise.requirements.incremental import incremental

ENTRY, GRADUATE = 1.0, 5.5
_YEARS = 4
_TERM = 1 / 3  # of a year: what one prerequisite of the same level adds
_DEEPEST = 8
_SMALLEST_BAND = 0.03  # of the catalogue; a few preparatory courses are no year of study
_GRADUATE_BAND = 0.1  # the share of a band's courses that must say that they are for graduates
_LEAST_AGREEMENT = 0.15  # the correlation of numbers with words and prerequisites
_ENOUGH_CUES = 30
_LOWEST_OF_A_SCALE, _TOP_OF_A_SCALE = 0.4, 1.3  # levels from 4 up to 12, in tens

_GRADUATES = r"\b(?:(?:post-?)?graduate|doctoral|ph\.?d|master'?s|mba)\b|研究生|硕士|博士"
_ENTRY_WORDS = (
    r"\b(?:intro\w*|beginn\w+|elementary|basics?|fundamentals?|principiante|débutant)\b|入门|初级|导论|零基础"
)
_WORDS = {
    _ENTRY_WORDS: ENTRY,
    r"\binterm[eé]di\w+|中级|进阶": 2.0,
    r"\b(?:advanced|expert|esperto|avanzado|avancé)\b|高级|高阶": 3.0,
}
_YEAR_LEVELS = {
    "freshm[ae]n|first.year": ENTRY,
    "sophomore|second.year": 2.0,
    "junior|third.year|upper.division": 3.0,
    "senior|fourth.year": 4.0,
}
_STUDENTS = ["standing", "status", "student", "students", "only"]  # as in "junior standing" and "seniors only"
_STANDING = rf"(?:\W+(?:or|and|senior|graduate|higher|above|level|class))*\W+(?:{'|'.join(_STUDENTS)})\b"


def find_levels(courses: pl.DataFrame, titles: pl.Series, numbers: pl.Series, requires: Links) -> Floats:
    """From a `level` column, else the number, else the title's words; raised by prerequisites. NaN where unknown."""
    standing, worded, titled = _read_cues(courses.with_columns(plain=titles)).to_numpy().T
    for_graduates = (standing == GRADUATE) | (titled == GRADUATE)
    # The length of the shortest chain of prerequisites below each course.
    depths = _raised(np.zeros(len(courses)), requires, step=1, ceilings=np.full(len(courses), _DEEPEST))

    # What words and prerequisites suggest, to test the numbers against.
    cues = np.fmax(np.fmax(worded, standing), np.where(depths > 0, ENTRY + depths, np.nan))
    cues[np.isnan(cues) & (np.bincount(requires.targets, minlength=len(cues)) > 0)] = ENTRY
    bands = _bands(numbers)
    numbered, span = _years(bands if _rise_together(bands, cues) else np.full_like(bands, np.nan), for_graduates)
    stated = _stated(courses, for_graduates)
    levels = np.where(np.isnan(stated), numbered, stated)
    ceilings = np.where(np.isnan(levels), _YEARS, levels + span - _TERM)
    levels = np.where(np.isnan(levels), np.where(depths > 0, np.fmax(worded, ENTRY), worded), levels)
    return np.fmax(_raised(levels, requires, _TERM, ceilings), standing).astype(np.float32)


@incremental("plain", "prerequisites")
def _read_cues(courses: pl.DataFrame) -> pl.DataFrame:
    """The level that the prerequisites ask for, that the title's words show, and that of a title for graduates."""
    conditions, titles = courses["prerequisites"].str.to_lowercase(), courses["plain"]
    standing = np.full(len(courses), np.nan)
    if len(rows := conditions.str.contains_any(_STUDENTS).arg_true()):
        years = {f"(?:{name}){_STANDING}": year for name, year in _YEAR_LEVELS.items()}
        others = {"undergrad": np.nan, f"(?:{_GRADUATES}){_STANDING}": GRADUATE}
        standing[rows] = _first_match(conditions[rows], years | others)
    titled = _first_match(titles, {f"{_GRADUATES}|dissertation": GRADUATE})
    return pl.DataFrame({"standing": standing, "worded": _first_match(titles, _WORDS), "titled": titled})


def _first_match(texts: pl.Series, levels: dict[str, float]) -> Doubles:
    """The level of the first pattern that each text holds."""
    return np.select([texts.str.contains(pattern).to_numpy() for pattern in levels], list(levels.values()), np.nan)


def _stated(courses: pl.DataFrame, for_graduates: Bools) -> Doubles:
    """What a `level` column says, in words ("Beginner", "Postgraduate") or in numbers ("Year 2", 300)."""
    if "level" not in courses.columns:
        return np.full(len(courses), np.nan)
    levels = _read_level_column(courses["level"].list.first().fill_null("").to_frame())
    worded, (numbered, _) = levels["worded"].to_numpy(), _years(_bands(levels["number"]), for_graduates)
    return np.where(np.isnan(worded), numbered, worded)


@incremental("level")
def _read_level_column(courses: pl.DataFrame) -> pl.DataFrame:
    cells = courses["level"].str.to_lowercase()
    worded = _first_match(cells, _WORDS | _YEAR_LEVELS | {_GRADUATES: GRADUATE})
    return pl.DataFrame({"worded": worded, "number": cells.str.extract(r"([0-9]{1,4})").cast(pl.Int32)})


def _bands(numbers: pl.Series) -> Doubles:
    """The leading digit at the commonest length: 1 for 101 among numbers of three digits, and 0 for 87.

    Scales that run past 9, such as Scotland's levels 7 to 11, keep two digits: 8 for 08001 and 11 for 11001.
    """
    values = numbers.cast(pl.Float64).to_numpy()
    if not len(positive := values[values >= 1]):
        return values
    unit = 10.0 ** np.bincount(np.log10(positive).astype(np.int64)).argmax()
    low, high = np.quantile(positive, [_SMALLEST_BAND, 1 - _SMALLEST_BAND], method="nearest") / unit
    runs_past_nine = unit >= 1000 and _LOWEST_OF_A_SCALE <= low < 1 <= high < _TOP_OF_A_SCALE
    bands: Doubles = np.floor(values / (unit / 10 if runs_past_nine else unit))
    return bands


def _rise_together(bands: Doubles, cues: Doubles) -> bool:
    """With few cues to go by, numbers that are written as course codes are believed."""
    both = ~np.isnan(bands + cues)
    if both.sum() < _ENOUGH_CUES or not np.ptp(bands[both]) or not np.ptp(cues[both]):
        return True
    return bool(np.corrcoef(bands[both], cues[both])[0, 1] >= _LEAST_AGREEMENT)


def _years(bands: Doubles, for_graduates: Bools) -> tuple[Doubles, float]:
    """Each band's level, and the years that a band spans: two bands below the graduate ones are two years each."""
    known = ~np.isnan(bands)
    values, places, sizes = np.unique(bands[known], return_inverse=True, return_counts=True)
    if len(values) < 2:
        return np.full_like(bands, np.nan), 1
    large = sizes >= _SMALLEST_BAND * known.sum()
    steps = np.cumsum(large) - large  # the large bands below each
    graduate = np.maximum.accumulate(
        (np.bincount(places, for_graduates[known]) >= _GRADUATE_BAND * sizes) & (steps > 0)
    )
    span = min(2.0, max(1.0, _YEARS / steps[graduate][0])) if graduate.any() else 1.0
    years = ENTRY + span * steps
    levels = np.full_like(bands, np.nan)
    levels[known] = np.where(graduate, GRADUATE, np.minimum(years, _YEARS))[places]
    return levels, span


def _raised(levels: Doubles, requires: Links, step: float, ceilings: Doubles | Ints) -> Doubles:
    """Each course at least a `step` above the lowest course that it names, up to its ceiling."""
    later = np.unique(owners_of(requires.starts))
    levels = levels.copy()
    for _ in range(_DEEPEST if len(later) else 0):
        lowest = np.fmin.reduceat(levels[requires.targets], requires.starts[later])
        levels[later] = np.fmax(levels[later], np.minimum(lowest + step, ceilings[later]))
    return levels
