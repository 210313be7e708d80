"""Pieces of the notes that say what was done with a catalogue."""

from collections.abc import Sequence


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def some_of(names: Sequence[str], limit: int = 5, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    shown = separator.join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
