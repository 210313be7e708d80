"""The signals that the blend's ranker reads."""

from coursewise.signals.base import Signal
from coursewise.signals.borrowed import Borrowed
from coursewise.signals.id_order import IdOrder
from coursewise.signals.linked import CatalogueLinks, EnrolmentLinks
from coursewise.signals.peers import Peers
from coursewise.signals.popularity import Popularity
from coursewise.signals.profiles import Audiences, Topics
from coursewise.signals.shared_attributes import SharedAttributes

SIGNALS: tuple[type[Signal], ...] = (
    EnrolmentLinks,
    Peers,
    Audiences,
    Popularity,
    CatalogueLinks,
    Topics,
    SharedAttributes,
    IdOrder,
    Borrowed,
)
