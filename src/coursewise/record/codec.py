"""Frozen dataclasses of arrays and frames, to and from JSON plus `.npy` and Parquet files. Nothing is pickled.

The names of classes and fields are part of the saved format.
"""

import io
import types
import typing
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl


class Writer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[int, tuple[object, dict[str, str]]] = {}  # parts share arrays; each is written once

    def encode(self, value: object, name: str) -> Any:
        if isinstance(value, np.ndarray | pl.DataFrame | pl.Series):
            if id(value) not in self._written:
                self._written[id(value)] = value, self._write(value, f"{len(self._written):03}-{name}")
            return self._written[id(value)][1]
        if is_dataclass(value):
            parts = {field.name: self.encode(getattr(value, field.name), field.name) for field in fields(value)}
            return {"class": type(value).__name__, "fields": parts}
        if isinstance(value, dict):
            return {"items": {key: self.encode(item, name) for key, item in value.items()}}
        if isinstance(value, tuple | list):
            return [self.encode(item, name) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    def _write(self, value: "np.ndarray[Any, Any] | pl.DataFrame | pl.Series", stem: str) -> dict[str, str]:
        if isinstance(value, np.ndarray):
            np.save(self._folder / f"{stem}.npy", np.require(value, requirements="C"), allow_pickle=False)
            return {"array": f"{stem}.npy"}
        is_series = isinstance(value, pl.Series)
        pl.DataFrame(value).write_parquet(self._folder / f"{stem}.parquet")
        return {"series" if is_series else "frame": f"{stem}.parquet"}


class Reader:
    """Holds every file from the start, so that it still decodes after the folder has been replaced."""

    def __init__(self, files: Iterable[Path], roots: Iterable[type]) -> None:
        # Copy-on-write maps are writable to Numba, which would compile every kernel again for read-only arrays.
        self._files: dict[str, Any] = {
            path.name: np.asarray(np.load(path, mmap_mode="c")) if path.suffix == ".npy" else path.read_bytes()
            for path in files
        }
        self._classes: dict[str, type] = {}
        for root in roots:
            self._admit(root)

    def _admit(self, annotation: Any) -> None:
        """Only the dataclasses that the roots' fields name can be built."""
        if (
            isinstance(annotation, type)
            and annotation.__module__.startswith("coursewise.")
            and is_dataclass(annotation)
        ):
            if (known := self._classes.get(annotation.__name__)) is not None:
                assert known is annotation, f"Two saved classes are named {annotation.__name__}"
                return
            self._classes[annotation.__name__] = annotation
            for hint in typing.get_type_hints(annotation).values():
                self._admit(hint)
        elif typing.get_origin(annotation) in (tuple, dict, types.UnionType, typing.Union):
            for argument in typing.get_args(annotation):
                self._admit(argument)

    def decode(self, value: Any) -> Any:
        match value:
            case {"array": name}:
                return self._files[name]
            case {"frame": name}:
                return pl.read_parquet(io.BytesIO(self._files[name])).rechunk()
            case {"series": name}:
                return self.decode({"frame": name}).to_series()
            case {"class": name, "fields": parts}:
                return self._classes[name](**{field: self.decode(part) for field, part in parts.items()})
            case {"items": items}:
                return {key: self.decode(item) for key, item in items.items()}
            case list():
                return tuple(map(self.decode, value))
        return value
