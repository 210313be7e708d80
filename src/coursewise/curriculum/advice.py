"""Advisory links: courses that are best taken first, though nothing requires it. They never block."""

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.subjects import PAIR, may_name, named_subjects
from coursewise.data.arrays import Ints, owners_of
from coursewise.data.links import Links
from coursewise.data.rows import links_from

STATED = 1.0  # the weight of a link that the catalogue states; one from learners' order always weighs less
ORDERS_A_COURSE = 3


def stated_advice(courses: pl.DataFrame, curriculum: Curriculum, takers: Ints) -> Links:
    """Each course to the earlier ones that the catalogue advises it to follow."""
    return _merged(_stated(courses, curriculum, takers), len(courses))


def with_orders(stated: Links, orders: pl.DataFrame, titles: pl.Series, similar: Links | None = None) -> Links:
    """The `stated` advice and the plausible `followed_orders`, strongest first. `similar` is by text."""
    followed = _plausible(orders, titles, similar).with_columns(pl.col("weight").clip(upper_bound=0.99 * STATED))
    return _merged([_table(stated), followed], len(stated))


def with_stated_advice(advice: Links, rows: Ints, courses: pl.DataFrame, curriculum: Curriculum, takers: Ints) -> Links:
    """After `rows` were changed or added: the texts that they bear on are read again. Learners' orders are kept."""
    owners = owners_of(advice.starts)
    affected = np.isin(curriculum.groups, curriculum.groups[rows]) | may_name(courses, rows)
    affected[owners[np.isin(advice.targets, rows)]] = True
    kept = _table(advice.keep((advice.weights < STATED) | ~affected[owners]))
    texts = courses.with_columns(courses["prerequisites"].set(pl.Series(~affected), ""))
    return _merged([*_stated(texts, curriculum, takers), kept], len(courses))


def _stated(courses: pl.DataFrame, curriculum: Curriculum, takers: Ints) -> list[pl.DataFrame]:
    return [_table(curriculum.recommends.scaled(STATED)), named_subjects(courses, takers).with_columns(weight=STATED)]


def _merged(tables: list[pl.DataFrame], count: int) -> Links:
    links = pl.concat(tables, how="vertical_relaxed").filter(pl.col("row") != pl.col("earlier"))
    links = links.group_by("row", "earlier").max().sort("weight", "earlier", descending=[True, False])
    return links_from(links["row"].to_numpy(), links["earlier"].to_numpy(), links["weight"].to_numpy(), count)


def _table(links: Links) -> pl.DataFrame:
    return pl.DataFrame({"row": owners_of(links.starts), "earlier": links.targets, "weight": links.weights})


def _plausible(orders: pl.DataFrame, titles: pl.Series, similar: Links | None) -> pl.DataFrame:
    """Each course's strongest orders, without its own reruns, or unrelated courses that a timetable puts first."""
    orders = orders.filter(titles.gather(orders["row"]) != titles.gather(orders["earlier"]))
    if similar is not None:
        pairs = ((similar.row(row)[0], earlier) for row, earlier in orders.select(PAIR.names()).iter_rows())
        related = [earlier in others or not len(others) for others, earlier in pairs]
        orders = orders.filter(pl.Series(related, dtype=pl.Boolean))
    ranked = orders.sort("row", "weight", "earlier", descending=[False, True, False])
    return ranked.group_by("row", maintain_order=True).head(ORDERS_A_COURSE)
