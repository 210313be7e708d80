"""The bytes of files, plain, gzipped or in a zip. An archive is read in memory and never written out."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from coursewise.errors import InputError
from coursewise.ingest.limits import check_unpacked

_CHUNK_BYTES = 2**22


@dataclass(frozen=True)
class File:
    name: str
    load: Callable[[], bytes]

    @property
    def stem(self) -> str:
        return self._plain.stem

    @property
    def suffix(self) -> str:
        return self._plain.suffix

    @property
    def _plain(self) -> PurePosixPath:
        return PurePosixPath(self.name.lower().removesuffix(".gz"))

    def is_empty(self) -> bool:
        return not self.read().strip()

    def read(self) -> bytes:
        with opening(self.name):
            data = self.load()
            return _gunzip(self.name, data) if data.startswith(b"\x1f\x8b") else data


@contextmanager
def opening(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
        raise InputError(f"{name} is damaged, cut short or protected by a password. Export it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None


def is_collection(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or path.is_dir()


def list_files(path: Path) -> tuple[list[File], list[str]]:
    """The files of a folder or zip, or the one file; and the names of any subfolders, which are not entered."""
    with opening(str(path)):
        path.stat()
        if not is_collection(path):
            return [_on_disk(path)], []
        if not path.is_dir():
            return _in_zip(path)
        entries = sorted(entry for entry in path.iterdir() if not _is_litter(entry.name))
        if len(entries) == 1 and is_collection(entries[0]) and not entries[0].is_symlink():
            return list_files(entries[0])
        files = [_on_disk(entry) for entry in entries if entry.is_file()]
        return files, [f"{entry.name}/" for entry in entries if entry.is_dir()]


def open_archive(name: str, data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    # `zipfile` can stop only these two at the size that a member declares.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError(f"{name} uses an unusual kind of compression. Unpack it first, and give the folder.")
    for group in (members, *([member] for member in members)):
        check_unpacked(name, sum(one.file_size for one in group), sum(one.compress_size for one in group))
    return archive


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _on_disk(path: Path) -> File:
    def load() -> bytes:
        size = path.stat().st_size
        check_unpacked(path.name, size, size)
        return path.read_bytes()

    return File(path.name, load)


def _in_zip(path: Path) -> tuple[list[File], list[str]]:
    archive = open_archive(path.name, _on_disk(path).load())
    names = sorted({member.filename for member in archive.infolist() if not member.is_dir()})
    parts = {name: PurePosixPath(name.replace("\\", "/")).parts for name in names}
    parts = {name: steps for name, steps in parts.items() if steps and not any(map(_is_litter, steps))}
    # Zipping a folder puts everything below that folder's name.
    depth = min(map(len, parts.values()), default=0)
    files = [
        File(steps[-1], partial(read_member, archive, name)) for name, steps in parts.items() if len(steps) == depth
    ]
    return files, sorted({f"{steps[depth - 1]}/" for steps in parts.values() if len(steps) > depth})


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _gunzip(name: str, data: bytes) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            unpacked.write(chunk)
            check_unpacked(name, unpacked.tell(), packed.tell())
    return unpacked.getvalue()
