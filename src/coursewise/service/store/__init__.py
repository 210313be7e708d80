"""What has happened since a model was fitted, in SQLite or PostgreSQL."""

from coursewise.service.store.connecting import OutageError
from coursewise.service.store.store import Changes, Store

__all__ = ["Changes", "OutageError", "Store"]
