"""Pieces of the notes that say what was done with a catalogue."""

from collections.abc import Sequence

from coursewise.data.report import listed


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def some_of(names: Sequence[str], limit: int = 5, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    return listed(names[:limit], len(names), separator)
