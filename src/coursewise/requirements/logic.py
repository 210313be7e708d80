"""And/or logic over courses. A course is an id where the logic is declared, and a catalogue row where it is used."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

K = TypeVar("K")
L = TypeVar("L")

_WORDS = {
    "or": (" or ", " 或 "),
    "and": (" and ", " 和 "),
    "comma": (", ", "、"),
    "some of": ("{need} of {parts}", "{parts} 中的 {need} 门"),
    "concurrent": ("{} (may be concurrent)", "{}（可同时修读）"),
}


@dataclass(frozen=True, slots=True)
class Course(Generic[K]):
    key: K
    concurrent: bool = False  # may be taken at the same time instead of before


@dataclass(frozen=True, slots=True)
class Gate(Generic[K]):
    """Met when at least `need` of `parts` are: 1 is "or", all of them is "and". False when it asks for nothing."""

    need: int
    parts: tuple["Course[K] | Gate[K]", ...]

    def __bool__(self) -> bool:
        return self.need > 0


Logic: TypeAlias = Course[K] | Gate[K]
NOTHING: Gate[Any] = Gate(0, ())


def at_least(need: int, parts: Iterable[Logic[K]]) -> Logic[K]:
    """The simplest gate over the parts that ask for something. It never needs more of them than there are."""
    kept = [part for part in parts if part]
    need = min(need, len(kept))
    if need <= 0:
        return NOTHING
    if len(kept) == 1:
        return kept[0]
    if 1 < need < len(kept):
        return Gate(need, tuple(kept))
    flat: dict[Logic[K], None] = {}
    for part in kept:
        if isinstance(part, Gate) and part.need == (1 if need == 1 else len(part.parts)):
            flat.update(dict.fromkeys(part.parts))
        else:
            flat[part] = None
    return next(iter(flat)) if len(flat) == 1 else Gate(1 if need == 1 else len(flat), tuple(flat))


def all_of(parts: Iterable[Logic[K]]) -> Logic[K]:
    parts = list(parts)
    return parts[0] if len(parts) == 1 else at_least(len(parts), parts)


def any_of(parts: Iterable[Logic[K]]) -> Logic[K]:
    return at_least(1, parts)


def courses_in(logic: Logic[K]) -> Iterator[Course[K]]:
    if isinstance(logic, Course):
        yield logic
        return
    for part in logic.parts:
        if isinstance(part, Course):
            yield part
        else:
            yield from courses_in(part)


def replace_courses(logic: Logic[K], change: Callable[[Course[K]], Logic[L]]) -> Logic[L]:
    """`logic` with each course changed. One changed to `NOTHING` is struck out: it neither meets nor blocks."""
    if isinstance(logic, Course):
        return change(logic)
    return at_least(logic.need, (replace_courses(part, change) for part in logic.parts))


def conjuncts(logic: Logic[K]) -> tuple[Logic[K], ...]:
    return logic.parts if isinstance(logic, Gate) and logic.need == len(logic.parts) else (logic,)


def corequisites_in(logic: Logic[K]) -> Logic[K]:
    """The demands that a concurrent course helps to meet, with no course marked as concurrent."""
    demands = (part for part in conjuncts(logic) if any(one.concurrent for one in courses_in(part)))
    return replace_courses(all_of(demands), lambda one: Course(one.key))


def is_met(logic: Logic[K], has: Callable[[Course[K]], bool]) -> bool:
    if isinstance(logic, Course):
        return has(logic)
    return sum(is_met(part, has) for part in logic.parts) >= logic.need


def remaining(logic: Logic[K], has: Callable[[Course[K]], bool]) -> Logic[K]:
    """What is left to meet."""
    if isinstance(logic, Course):
        return NOTHING if has(logic) else logic
    left = [rest for part in logic.parts if (rest := remaining(part, has))]
    return at_least(logic.need - (len(logic.parts) - len(left)), left)


def restricted(logic: Logic[K], possible: Callable[[Course[K]], bool]) -> Logic[K] | None:
    """The ways to meet `logic` with possible courses alone; None when there is none."""
    if isinstance(logic, Course):
        return logic if possible(logic) else None
    ways = [way for part in logic.parts if (way := restricted(part, possible)) is not None]
    return at_least(logic.need, ways) if len(ways) >= logic.need else None


def attainable(logic: Logic[K], possible: Callable[[Course[K]], bool]) -> Logic[K]:
    """`logic` over possible courses. An impossible one is excused only where nothing else can take its place."""
    if (ways := restricted(logic, possible)) is not None:
        return ways
    if isinstance(logic, Course):
        return NOTHING
    return at_least(logic.need, (attainable(part, possible) for part in logic.parts))


def describe(logic: Logic[K], name: Callable[[K], str] = str, language: str = "en") -> str:
    """In words, which in English read back as the same logic: "(MATH 446 and MATH 447) or MATH 448"."""
    side = language == "zh"
    if isinstance(logic, Course):
        return _WORDS["concurrent"][side].format(name(logic.key)) if logic.concurrent else name(logic.key)
    parts = [("({})" if isinstance(one, Gate) else "{}").format(describe(one, name, language)) for one in logic.parts]
    if 1 < logic.need < len(parts):
        return _WORDS["some of"][side].format(need=logic.need, parts=_WORDS["comma"][side].join(parts))
    return _WORDS["or" if logic.need == 1 else "and"][side].join(parts)
