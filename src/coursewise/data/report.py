"""What `read` found and what it did with it. It is saved with a model, so it names rows and never learners."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

MOODLE_UPLOAD = "Moodle upload files"  # the layout whose learner ids are put in lower case


@dataclass(frozen=True)
class FileRead:
    name: str
    form: str  # such as "CSV, utf-8"
    rows: int
    used: dict[str, str]  # the file's header, and what the column became
    unused: dict[str, str]  # the header, and why not


@dataclass(frozen=True)
class RowsSetAside:
    file: str
    action: str  # "dropped" or "merged"
    reason: str
    count: int
    rows: tuple[int, ...]  # the first few, numbered as a spreadsheet shows them

    def __str__(self) -> str:
        where = f"{'row' if self.count == 1 else 'rows'} {listed([str(row) for row in self.rows], self.count)}"
        return f"{self.action} {self.count:,}: {self.reason} ({where})"


@dataclass(frozen=True)
class ReadReport:
    layout: str = "tables"  # or the platform whose export it is
    kept: dict[str, int] = field(default_factory=dict)  # "courses", "learners", "enrolments" and so on
    files: tuple[FileRead, ...] = ()
    set_aside: tuple[RowsSetAside, ...] = ()
    skipped: tuple[str, ...] = ()  # files and sheets that were not recognised or not needed
    notes: tuple[str, ...] = ()
    details: tuple[str, ...] = ()  # what the notes only sum up
    learner_id_kind: str = "alias"  # what the export's own ids are to the platform; see `data.aliases`
    course_id_kind: str = "alias"

    def short(self) -> list[str]:
        """The few lines that `fit` prints."""
        totals: Counter[tuple[str, str]] = Counter()
        for rows in self.set_aside:
            totals[rows.action, rows.reason] += rows.count
        lines = [
            f"{action.capitalize()} {count:,} {'row' if count == 1 else 'rows'}: {reason}."
            for (action, reason), count in totals.items()
        ]
        pointer = ["`coursewise inspect` lists the rows that are only counted here."] if self.details else []
        return _printable([self._headline(), *lines, *self._closing(most_skipped=6), *pointer])

    def full(self) -> list[str]:
        """What `inspect` prints: each file with its columns, and each row set aside with its number."""
        lines = [self._headline()]
        for file in self.files:
            lines += ["", f"{file.name} ({file.form}), rows: {file.rows:,}"]
            lines += [f"  {header} -> {became}" for header, became in file.used.items()]
            for why in dict.fromkeys(file.unused.values()):
                lines.append(f"  {why}: {', '.join(header for header in file.unused if file.unused[header] == why)}")
            lines += [f"  {rows}" for rows in self.set_aside if rows.file == file.name]
        closing = [*self._closing(most_skipped=len(self.skipped)), *self.details]
        return _printable([*lines, "", *closing] if closing else lines)

    def _headline(self) -> str:
        counts = ", ".join(f"{name} {count:,}" for name, count in self.kept.items())
        return f"Read {self.layout}. Kept: {counts or 'nothing'}."

    def _closing(self, most_skipped: int) -> list[str]:
        skipped = f"Skipped: {listed(self.skipped[:most_skipped], len(self.skipped))}."
        return [skipped, *self.notes] if self.skipped else list(self.notes)


def _printable(lines: list[str]) -> list[str]:
    """A header or a file's name may hold line breaks or a terminal's control codes."""
    return [re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines]


def listed(first: Sequence[str], total: int, separator: str = ", ") -> str:
    """The first few of `total` things."""
    return separator.join(first) + (f" and {total - len(first):,} more" if total > len(first) else "")
