"""Advisory links: courses that are best taken first, though nothing requires it. They never block."""

import polars as pl

from coursewise.data.histories import Histories
from coursewise.data.links import Links


def advisory_links(courses: pl.DataFrame, histories: Histories) -> Links:
    """Each course to the earlier ones that it is advised to follow."""
    return Links.empty(len(courses))
