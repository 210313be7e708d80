"""Programmes (degrees, minors, certificates, job roles), compiled over the catalogue's rows."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import polars as pl

from coursewise.curriculum.entries import Entry, EntryReader
from coursewise.data.dataset import PROGRAMME_SCHEMA
from coursewise.data.wording import some_of
from coursewise.errors import InputError, did_you_mean

_ENTRIES = {
    "options": pl.List(pl.List(pl.List(pl.Int32))),
    "unknown": pl.List(pl.List(pl.String)),
    "matched": pl.List(pl.Boolean),
}


@dataclass(frozen=True, eq=False)
class Block:
    """One requirement of a programme, or one cap. A course's own `Requirement` is its prerequisites."""

    name: str
    unit: Literal["all", "courses", "credits"]
    amount: float  # the number of entries, for "all"
    entries: tuple[Entry, ...]

    @cached_property
    def rows(self) -> list[int]:
        return list(dict.fromkeys(row for entry in self.entries for option in entry.options for row in option))

    @property
    def needs_every_entry(self) -> bool:
        return self.unit != "credits" and self.amount >= len(self.entries)

    @cached_property
    def compulsory(self) -> frozenset[int]:
        """The courses without which it cannot be met."""
        choices = (entry.options for entry in self.entries if entry.options and self.needs_every_entry)
        return frozenset(row for first, *others in choices for row in set(first).intersection(*others))


@dataclass(frozen=True, eq=False)
class Programme:
    name: str
    blocks: tuple[Block, ...]
    caps: tuple[Block, ...]

    @cached_property
    def rows(self) -> frozenset[int]:
        return frozenset(row for block in self.blocks for row in block.rows)

    def capped_by(self, cap: Block) -> list[Block]:
        """A cap that is named after a requirement limits that requirement. Any other cap limits the whole programme."""
        return [block for block in self.blocks if block.name == cap.name] or list(self.blocks)


@dataclass(frozen=True, eq=False)
class Programmes:
    table: pl.DataFrame = field(default_factory=PROGRAMME_SCHEMA.to_frame)  # as read, plus the entries' columns

    @cached_property
    def names(self) -> list[str]:
        return self.table["programme"].unique(maintain_order=True).to_list()

    def get(self, typed: str) -> Programme:
        folded = str(typed).strip().casefold()
        name = typed if typed in self.names else next((one for one in self.names if one.casefold() == folded), None)
        if name is None:
            known = f" There are: {some_of(self.names)}." if self.names else " The model was fitted without programmes."
            hint = did_you_mean(str(typed), self.names) or known
            raise InputError(f"There is no programme {typed!r}.{hint}")
        if name not in self._decoded:
            rows = self.table.filter(programme=name)
            self._decoded[name] = Programme(name, _blocks(rows.filter(cap=False)), _blocks(rows.filter(cap=True)))
        return self._decoded[name]

    @cached_property
    def _decoded(self) -> dict[str, Programme]:
        return {}


def compile_programmes(table: pl.DataFrame, courses: pl.DataFrame) -> Programmes:
    """`table` is a `Dataset`'s, or that of earlier `Programmes`."""
    if table.is_empty():
        return Programmes()
    ended = (pl.col("available_until").dt.epoch("s") < time.time()).fill_null(False)
    reader, retired = EntryReader(courses), courses.select(pl.col("hidden") | ended).to_series().to_list()

    def entries(cell: str, unit: str) -> list[Entry]:
        # "All of category=Safety" must not demand a retired course, though elsewhere one that was taken still counts.
        found = reader.entries(cell)
        return [one for one in found if not (unit == "all" and one.matched and retired[one.options[0][0]])] or found

    read = [entries(cell, unit) for cell, unit in table.select("courses", "unit").iter_rows()]
    columns = (
        pl.Series(name, [[_listed(getattr(entry, name)) for entry in some] for some in read], kind)
        for name, kind in _ENTRIES.items()
    )
    return Programmes(table.with_columns(columns))


def _listed(value: object) -> object:
    return list(map(_listed, value)) if isinstance(value, tuple) else value


def _blocks(rows: pl.DataFrame) -> tuple[Block, ...]:
    blocks = []
    for name, unit, amount, *columns in rows.select("requirement", "unit", "amount", *_ENTRIES).iter_rows():
        entries = tuple(
            Entry(tuple(map(tuple, options)), tuple(unknown), matched)
            for options, unknown, matched in zip(*columns, strict=True)
        )
        blocks.append(Block(name, unit, len(entries) if unit == "all" else amount, entries))
    return tuple(blocks)
