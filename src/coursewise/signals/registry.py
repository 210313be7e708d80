"""The signals that the blend's ranker reads."""

from coursewise.signals.base import Signal
from coursewise.signals.linked import Linked
from coursewise.signals.popularity import Popularity
from coursewise.signals.shared_attributes import SharedAttributes

SIGNALS: tuple[type[Signal], ...] = (
    Linked,
    Popularity,
    SharedAttributes,
)
