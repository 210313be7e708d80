"""What a model is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from coursewise.data.dataset import Dataset
from coursewise.explain.knowledge import Knowledge
from coursewise.ranking.calibration import Calibration
from coursewise.ranking.scorer import Scorer
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.folder import open_folder, write_folder
from coursewise.recommender.learners import Learners
from coursewise.signals.registry import SIGNALS

PUBLISHED_TEXT_METHODS = ("fusion", "tfidf", "word2vec", "fasttext")  # as in the paper, they use no enrolments


@dataclass(frozen=True)
class RemoteLog:
    """After a fit on a cluster: the enrolments, which the model does not hold, and the options to read them with."""

    folder: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Summary:
    """What the fit did."""

    method: str  # the one in use, which is simpler than the one asked for where there was too little data
    courses: int
    learners: int
    enrolments: int
    notes: tuple[str, ...] = ()
    validation: dict[str, float] = field(default_factory=dict)  # figures on enrolments held out of the training data
    importance: dict[str, float] = field(default_factory=dict)  # each signal's share in the ranker's scores
    log: RemoteLog | None = None


@dataclass(frozen=True)
class Core:
    """All that ranking needs."""

    catalogue: Catalogue
    learners: Learners
    scorer: Scorer
    summary: Summary
    settings: dict[str, Any]


@dataclass(frozen=True)
class Parts:
    """The parts besides the core are built, or read, when they are first called for: many uses need none of them."""

    core: Core
    knowledge: Callable[[], Knowledge]
    calibration: Callable[[], Calibration]
    tables: Callable[[], Dataset]  # as they were fitted


def save_parts(parts: Parts, folder: Path, over: str | None = None) -> str:
    deferred = {"knowledge": parts.knowledge(), "calibration": parts.calibration(), "tables": parts.tables()}
    return write_folder(folder, {"core": parts.core, **deferred}, over)


def load_parts(folder: Path) -> Parts:
    part = cache(open_folder(folder, (Core, Knowledge, Calibration, Dataset, *SIGNALS)))
    return Parts(part("core"), lambda: part("knowledge"), lambda: part("calibration"), lambda: part("tables"))
