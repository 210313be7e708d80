"""Rows to the terminal, to JSON or to a file."""

import json
import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import polars.selectors as cs

from coursewise.errors import InputError
from coursewise.recommender.results import Recommendation

logger = logging.getLogger(__name__)

MOST_PRINTED = 200  # rows of a table in the terminal
# Columns that are left out when they are empty, and their labels in the terminal.
_REMARKS = {
    "check_eligibility": "Check eligibility",
    "missing": "Needs",
    "way": "Take first",
    "versions": "Other versions",
}
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# An id has to match the user's other tables, so it is changed only where a spreadsheet would act on it.
_ID_FORMULA = r"^(\s*[=@]|[\t\r]|\s*[+\-].*[(|!])"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def show(rows: pl.DataFrame, as_json: bool, output: Path | None) -> None:
    if output is not None:
        write_table(rows, output)
        logger.info("Wrote %s rows to %s.", f"{len(rows):,}", output)
    elif as_json:
        print(rows.write_json())
    else:
        # A score means nothing to a reader: the rank and the reason say what it does.
        print_table(rows.drop("score") if "rank" in rows.columns and "score" in rows.columns else rows)


def show_list(results: Sequence[Recommendation], as_json: bool, output: Path | None, **owner: str | None) -> None:
    """One ranked list. In a file, `owner` adds the id of the learner or course that it is for."""
    if as_json and output is None:
        records = [{"rank": rank, **asdict(result)} for rank, result in enumerate(results, 1)]
        print(json.dumps(records, ensure_ascii=False))
        return
    names = ("course_id", "title", "score", "reason", *_REMARKS)
    columns = {name: [getattr(result, name) for result in results] for name in names}
    columns |= {name: [", ".join(ids) for ids in columns[name]] for name in ("way", "versions")}
    rows = pl.DataFrame(columns, dict.fromkeys(names, str) | {"score": float})
    rows = rows.drop(name for name in _REMARKS if not any(columns[name]))
    rows = rows.with_row_index("rank", 1)
    if output is not None:
        rows = rows.rename({"course_id": "similar_id"}) if "course_id" in owner else rows
        rows = rows.select(*(pl.lit(value).alias(name) for name, value in owner.items() if value), pl.all())
    show(rows, as_json, output)


def print_table(rows: pl.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not (count := len(rows)):
        logger.info("No results.")
        return
    rows = _remarks_last(_flat(rows.head(MOST_PRINTED)))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, kind in rows.schema.items():
        short = kind.is_numeric() or name.endswith("_id")
        table.add_column(Text(name), justify="right" if kind.is_numeric() else "left", overflow="fold", no_wrap=short)
    for row in rows.iter_rows():
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(highlight=False)
    if console.is_terminal:
        console.print(table)
    else:
        # A pipe has no width, and wrapped rows would be no use to grep.
        lines = Console(width=100_000).render_lines(table, pad=False)
        heading, rule, *body = ("".join(piece.text for piece in line).rstrip() for line in lines)
        print(heading, rule[: len(heading)], *body, sep="\n")
    if count > MOST_PRINTED:
        logger.info("Showing %s of %s rows. Use --output FILE or --json for all.", MOST_PRINTED, f"{count:,}")


def _remarks_last(rows: pl.DataFrame) -> pl.DataFrame:
    """Remarks are long and rare. In one last column, they widen no row but their own."""
    names = [name for name in _REMARKS if name in rows.columns]
    if not names:
        return rows
    labelled = (pl.when(pl.col(name) != "").then(f"{_REMARKS[name]}: " + pl.col(name)) for name in names)
    return rows.select(pl.exclude(names), remarks=pl.concat_str(labelled, separator=" | ", ignore_nulls=True))


def check_output(path: Path | None) -> None:
    """Refuse a file that cannot be written before any long work starts."""
    if path is not None and path.suffix.lower() not in (".csv", ".parquet", ".xlsx"):
        raise InputError(f"{path.name} should end in .csv, .parquet or .xlsx.")
    if path is not None and not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")


def write_table(rows: pl.DataFrame, path: Path) -> None:
    check_output(path)
    suffix = path.suffix.lower()
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            rows.write_parquet(file)
        elif suffix == ".csv":
            # Excel reads UTF-8 only after a byte-order mark.
            _defused(_flat(rows)).write_csv(file, include_bom=True)
        else:
            from coursewise.cli.sheet import write_sheet

            write_sheet(_flat(rows), file)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole, with the old file's permissions."""
    target = path.resolve()
    try:
        with TemporaryDirectory(dir=target.parent) as folder:
            yield (draft := Path(folder, target.name))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from None


def _flat(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(cs.list().list.join("|"))


def _defused(rows: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    ids = cs.ends_with("_id")
    texts, ids = cs.string() - ids, cs.string() & ids
    return rows.with_columns(texts.str.replace(_FORMULA, "'$0"), ids.str.replace(_ID_FORMULA, "'$0"))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else _CONTROL.sub(" ", str(value))
