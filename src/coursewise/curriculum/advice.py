"""Advisory links: courses that are best taken first, though nothing requires it. They never block."""

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.orders import followed_orders
from coursewise.curriculum.subjects import PAIR, may_name, named_subjects
from coursewise.data.arrays import Ints, Offsets, owners_of
from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.data.states import CREDITS

STATED = 1.0  # the weight of a link that the catalogue states; one from learners' order always weighs less
ORDERS_A_COURSE = 3


def advisory_links(
    courses: pl.DataFrame, curriculum: Curriculum, histories: Histories, similar: Links | None = None
) -> Links:
    """Each course to the earlier ones that it is advised to follow, strongest first. `similar` is by text."""
    taken = histories.keep(CREDITS[histories.states] & (histories.evidence > 0))
    takers = np.bincount(taken.courses, minlength=len(courses))
    followed = _plausible(followed_orders(taken, takers), courses["title"], similar)
    followed = followed.with_columns(pl.col("weight").clip(upper_bound=0.99 * STATED))
    return _with_stated(followed, courses, curriculum, takers)


def stated_advice(courses: pl.DataFrame, curriculum: Curriculum, takers: Ints) -> Links:
    """Only the links that the catalogue states."""
    return _with_stated(_table(Links.empty(0)), courses, curriculum, takers)


def with_stated_advice(advice: Links, rows: Ints, courses: pl.DataFrame, curriculum: Curriculum, takers: Ints) -> Links:
    """After `rows` were changed or added: the texts that they bear on are read again. Learners' orders are kept."""
    owners = owners_of(advice.starts)
    affected = np.isin(curriculum.groups, curriculum.groups[rows]) | may_name(courses, rows)
    affected[owners[np.isin(advice.targets, rows)]] = True
    kept = _table(advice.keep((advice.weights < STATED) | ~affected[owners]))
    texts = courses.with_columns(courses["prerequisites"].set(pl.Series(~affected), ""))
    return _with_stated(kept, texts, curriculum, takers)


def _with_stated(known: pl.DataFrame, courses: pl.DataFrame, curriculum: Curriculum, takers: Ints | Offsets) -> Links:
    stated = [_table(curriculum.recommends.scaled(STATED)), named_subjects(courses, takers).with_columns(weight=STATED)]
    links = pl.concat([*stated, known], how="vertical_relaxed").filter(pl.col("row") != pl.col("earlier"))
    links = links.group_by("row", "earlier").max().sort("weight", "earlier", descending=[True, False])
    return links_from(links["row"].to_numpy(), links["earlier"].to_numpy(), links["weight"].to_numpy(), len(courses))


def _table(links: Links) -> pl.DataFrame:
    return pl.DataFrame({"row": owners_of(links.starts), "earlier": links.targets, "weight": links.weights})


def _plausible(orders: pl.DataFrame, titles: pl.Series, similar: Links | None) -> pl.DataFrame:
    """Not another run of one title, nor an unrelated course that a school's timetable happens to put first."""
    orders = orders.filter(titles.gather(orders["row"]) != titles.gather(orders["earlier"]))
    if similar is not None:
        pairs = ((similar.row(row)[0], earlier) for row, earlier in orders.select(PAIR.names()).iter_rows())
        related = [earlier in others or not len(others) for others, earlier in pairs]
        orders = orders.filter(pl.Series(related, dtype=pl.Boolean))
    ranked = orders.sort("row", "weight", "earlier", descending=[False, True, False])
    return ranked.group_by("row", maintain_order=True).head(ORDERS_A_COURSE)
