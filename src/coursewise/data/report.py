"""What `read` found and what it did with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadReport:
    notes: tuple[str, ...] = ()

    def short(self) -> list[str]:
        """The few lines that `fit` prints."""
        return list(self.notes)
