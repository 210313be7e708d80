"""Moments as seconds since 1970, in UTC."""

from typing import TypeVar

import polars as pl

DAY = 86_400  # seconds

Seconds = TypeVar("Seconds", float, pl.Expr)


def seconds_of(moments: pl.Expr) -> pl.Expr:
    return moments.dt.epoch("us") / 1e6


def end_of(stated: Seconds) -> Seconds:
    """The latest that a stated moment can mean: a bare date stands for its whole day, and a time for its second."""
    is_date, is_whole = stated % DAY == 0, stated % 1 == 0
    return stated + is_date * (DAY - 1.0) + is_whole * 1.0
