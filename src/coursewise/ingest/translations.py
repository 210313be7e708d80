"""Text that holds several languages at once, in Moodle's markup. One language is shown, and all are searched."""

import re

import polars as pl

from coursewise.ingest.reading import ORIGIN
from coursewise.ingest.table import text
from coursewise.ingest.values import prose

_MARKED = r"(?i)\{\s*mlang\b|<lang\s|<span\s[^<>]*multilang"
_NO_BRACE, _NO_SPAN = r"(?:(?!\{\s*mlang\b).)*", r"(?:(?!</?span\b).)*"
_VERSION = re.compile(
    rf"""\{{\s*mlang\s+(?P<plugin>[\w,\s-]{{1,100}})\}} ({_NO_BRACE}) \{{\s*mlang\s*\}}
    | <span(?=[^<>]*multilang)[^<>]*?\slang=["']?(?P<span>[\w-]+)[^<>]*>
      ({_NO_SPAN}(?:<span\b(?![^<>]*multilang){_NO_SPAN}</span>{_NO_SPAN})*) </span>
    | <lang\s+lang=["']?(?P<old>[\w-]+)[^<>]*> ((?:(?!</?lang\b).)*) </lang>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_UNPAIRED = re.compile(r"\{\s*mlang\b[^{}]*\}", re.IGNORECASE)
_ANY_OTHER = "other"
_SEARCHED = (("title",), ("description", "objectives"))


def in_one_language(rows: pl.DataFrame, language: str | None) -> pl.DataFrame:
    """A catalogue's rows in `language`, or else in the first one written, with the rest in `translations`.

    That column has the other titles, one a line, and after a blank line the other descriptions and objectives.
    """
    names = [name for name in rows.columns if name not in ("course_id", *ORIGIN)]
    others = {}
    for name in [name for name in names if text(rows[name]).str.contains(_MARKED).any()]:
        split = [_split(cell, language) if cell else (None, None) for cell in text(rows[name])]
        shown, rest = (pl.Series(name, cells, pl.String) for cells in zip(*split, strict=True))
        rows = rows.with_columns(shown)
        if any(name in group for group in _SEARCHED):
            others[name] = prose(rows.with_columns(rest), name)
        else:
            rows = rows.with_columns(prose(rows, name))
    if not others:
        return rows
    titles, texts = (
        pl.concat_str(pl.lit(""), *(others[name] for name in group if name in others), separator="\n").str.strip_chars()
        for group in _SEARCHED
    )
    return rows.with_columns(translations=pl.concat_str(titles, texts, separator="\n\n").str.strip_chars_end())


def _split(cell: str, language: str | None) -> tuple[str, str]:
    """The cell in one language, and in each of the others on a line of its own."""
    written = [code for version in _VERSION.finditer(cell) for code in _languages(version)]
    wanted = (language or "").lower().replace("-", "_")
    base = wanted.partition("_")[0]
    # As in Moodle, de_ch falls back on de.
    ranked = sorted(
        dict.fromkeys(written), key=lambda code: (code != wanted, code.partition("_")[0] != base, code != _ANY_OTHER)
    )
    shown, *rest = dict.fromkeys(_in_language(cell, code) for code in ranked or [""])
    return shown, "\n".join(rest)


def _in_language(cell: str, code: str) -> str:
    def kept(version: re.Match[str]) -> str:
        return version[version.lastindex or 0] if code in _languages(version) else ""

    return _UNPAIRED.sub(" ", _VERSION.sub(kept, cell))


def _languages(version: re.Match[str]) -> list[str]:
    codes = version["plugin"] or version["span"] or version["old"]
    return re.findall(r"\w+", codes.lower().replace("-", "_"))
