"""Ways to hold out part of a log. Each returns a mask over the entries of `Histories`."""

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, hash_texts, scramble
from coursewise.data.histories import Histories


def has_times(histories: Histories) -> bool:
    """Whether times are known for nearly all entries, and differ."""
    known = histories.days[~np.isnan(histories.days)]
    return len(known) > 0.9 * len(histories.days) and bool(known.min() < known.max())


def has_order(histories: Histories) -> bool:
    """Whether most learners with several entries have several steps."""
    several = np.flatnonzero(histories.lengths > 1)
    ordered = histories.steps[histories.starts[several]] != histories.steps[histories.starts[several + 1] - 1]
    return 2 * int(ordered.sum()) > len(several)


def after_cut(histories: Histories, share: float) -> Bools:
    """The latest entries, about `share` of the log. Entries with one time stay together."""
    cut = np.nanquantile(histories.days, 1 - share, method="lower")
    later: Bools = histories.days > cut
    return later if later.any() else histories.days == cut


def last_steps(histories: Histories) -> Bools:
    """The last step of each learner who has an earlier one."""
    first, last = histories.starts[histories.owners], histories.starts[histories.owners + 1] - 1
    held: Bools = (histories.steps == histories.steps[last]) & (histories.steps != histories.steps[first])
    return held


def at_random(histories: Histories, share: float, seed: int, ids: pl.Series | None = None) -> Bools:
    """About `share` of each learner's entries, and at least one, from those who have two or more.

    Each learner's draw is their own, or a cohort with one timetable would lose a course entirely. It follows from
    their row or, given the `ids`, from their id, and is then the same in any shard of the log.
    """
    owners = histories.owners
    keys = scramble(np.arange(len(histories), dtype=np.uint64)) if ids is None else hash_texts(ids.to_list())
    draws = scramble(keys[owners] + histories.courses.astype(np.uint64), seed) >> np.uint64(32)
    order = np.argsort((owners.astype(np.uint64) << np.uint64(32)) | draws, kind="stable")
    place = np.empty(len(order), np.int64)
    place[order] = np.arange(len(order)) - histories.starts[owners]
    lengths = histories.lengths[owners]
    held: Bools = (lengths > 1) & (place < np.maximum(1, np.floor(share * lengths)))
    return held
