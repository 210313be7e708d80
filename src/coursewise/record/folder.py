"""A model folder: `manifest.json`, which names the one complete generation of files beside it.

A save writes a new generation and then replaces the manifest, so a reader sees the old model or the new, never a mix.
"""

import json
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock

from coursewise.errors import ModelError
from coursewise.record.codec import Reader, Writer

FORMAT = 1
MANIFEST = "manifest.json"
_PRODUCT = "coursewise model"
_GENERATION, _DIGITS = "parts-", 12
_LOCK = "parts.lock"


def check_destination(folder: Path) -> None:
    """Refuse a place that holds anything but a model, or what an interrupted save left."""
    if not folder.exists():
        return
    if folder.is_dir() and ((folder / _LOCK).exists() or not any(folder.iterdir()) or _is_manifest(folder / MANIFEST)):
        return
    raise ModelError(f"{folder} exists and is not a Coursewise model, so it was left alone. Choose another folder.")


def write_folder(folder: Path, parts: Mapping[str, object], over: str | None = None) -> str:
    """Returns the new generation. With `over`, it saves only if that is still what `current_generation` gives."""
    check_destination(folder)
    try:
        # Only its owner may read a new folder: it holds learners' histories.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _LOCK).touch()
        with FileLock(folder / _LOCK):
            if over not in (None, current_generation(folder)):
                raise ModelError(f"Another model was saved in {folder} in the meantime, and was left in place.")
            generation = folder / f"{_GENERATION}{uuid.uuid4().hex[:_DIGITS]}"
            with ExitStack() as undo:
                undo.callback(shutil.rmtree, generation, ignore_errors=True)
                _write_generation(generation, parts)
                undo.pop_all()
            (generation / MANIFEST).replace(folder / MANIFEST)
            for old in set(folder.glob(_GENERATION + "[0-9a-f]" * _DIGITS)) - {generation}:
                shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise ModelError(f"The model could not be saved in {folder}: {error.strerror or error}.") from error
    return generation.name


def generation_of(folder: Path) -> str:
    """A name that changes with each save."""
    return str(_read_manifest(folder)["generation"])


def current_generation(folder: Path) -> str:
    """As `generation_of`, but empty where no model can be read."""
    try:
        return generation_of(folder)
    except ModelError:
        return ""


def open_folder(folder: Path, classes: Iterable[type]) -> Callable[[str], Any]:
    """Check and hold the files, and return a function that decodes a part by its name."""
    manifest = _read_manifest(folder)
    try:
        files = {folder / manifest["generation"] / name: checksum for name, checksum in manifest["files"].items()}
        if damaged := [path.name for path, checksum in files.items() if _checksum(path) != checksum]:
            raise _damaged(folder, f"{damaged[0]} has changed")
        reader = Reader(files, classes)
    except FileNotFoundError as error:
        if generation_of(folder) != manifest["generation"]:
            return open_folder(folder, classes)
        raise _damaged(folder, f"{Path(error.filename).name} is missing") from None
    except OSError as error:
        raise ModelError(f"The model in {folder} could not be read: {error.strerror}.") from error

    def part(name: str) -> Any:
        try:
            return reader.decode(manifest["parts"][name])
        except (KeyError, TypeError) as error:  # the checksums hold, so this is how it was written
            raise ModelError(
                f"The model in {folder} was saved by another version of Coursewise, and has a part that this one "
                f"cannot build ({error}). Fit it again."
            ) from None

    return part


def _write_generation(generation: Path, parts: Mapping[str, object]) -> None:
    generation.mkdir()
    writer = Writer(generation)
    encoded = {name: writer.encode(part, name) for name, part in parts.items()}
    files = {path.name: _checksum(path) for path in sorted(generation.iterdir())}
    body = {"generation": generation.name, "files": files, "parts": encoded}
    manifest = {"product": _PRODUCT, "format": FORMAT, "checksum": _json_checksum(body), "model": body}
    (generation / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    for path in generation.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise ModelError(
            f"There is no model in {folder}. Make one with: coursewise fit DATA --model {folder}"
        ) from None
    except OSError as error:
        raise ModelError(f"The model in {folder} could not be read: {error.strerror}.") from error
    except ValueError:
        raise _damaged(folder, f"{MANIFEST} is not valid JSON") from None
    match manifest:
        case {"format": int(version)} if version > FORMAT:
            raise ModelError(
                f"The model in {folder} has format {version}, from a newer Coursewise; this one reads up to {FORMAT}. "
                "Upgrade Coursewise, or fit the model again."
            )
        case {"checksum": checksum, "model": dict(body)} if checksum == _json_checksum(body):
            return body
    raise _damaged(folder, f"{MANIFEST} is not as it was written")


def _is_manifest(path: Path) -> bool:
    return path.is_file() and _PRODUCT.encode() in path.read_bytes()[:100]


def _damaged(folder: Path, why: str) -> ModelError:
    return ModelError(f"The model in {folder} is damaged: {why}. Restore it from a backup, or fit it again.")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _json_checksum(body: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(body).encode())
