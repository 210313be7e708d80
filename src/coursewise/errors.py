"""Errors that the user can act on. The command prints them without a traceback, and none holds learner data."""

import importlib.util
from collections.abc import Iterable, Sequence


class CoursewiseError(Exception):
    """Base of every error that Coursewise raises on purpose."""


class InputError(CoursewiseError, ValueError):
    """A file, table, setting or argument cannot be used as given."""


class ModelError(CoursewiseError):
    """A model folder cannot be opened or written."""


class UnknownCourseError(InputError):
    """A course id is not in the catalogue."""

    def __init__(self, course_id: str, known: Iterable[str] = (), titled: Sequence[str] = ()) -> None:
        hint = (
            f" That is the title of {' and '.join(map(repr, titled[:3]))}."
            if titled
            else did_you_mean(course_id, known)
        )
        super().__init__(f"No course has the id {course_id!r}.{hint}")


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the closest of `known`; empty when none is close."""
    from rapidfuzz import fuzz, process

    close = process.extract(typed, list(known), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=60)
    return f" Did you mean {' or '.join(repr(name) for name, _, _ in close)}?" if close else ""


def require_extra(extra: str, module: str, needed_by: str) -> None:
    """Name the extra to install when `module` is missing."""
    if importlib.util.find_spec(module) is None:
        raise CoursewiseError(
            f'{needed_by} needs the {extra} extra. In the Coursewise folder, run: pip install ".[{extra}]"'
        )
