"""The bytes of files, plain, gzipped or in a zip. An archive is read in memory and never written out."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from coursewise.errors import InputError
from coursewise.ingest.limits import Allowance, check_unpacked

_CHUNK_BYTES = 2**22


@dataclass(frozen=True)
class File:
    name: str
    load: Callable[[], bytes]
    allowance: Allowance = field(compare=False)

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
            return _gunzip(self, data) if data.startswith(b"\x1f\x8b") else data

    def count_as(self, size: int) -> None:
        """Stops if the file's source cannot hold this many bytes of it, unpacked."""
        self.allowance.use(self.name, size)


@contextmanager
def opening(name: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
        raise InputError(f"{name} is damaged, cut short or protected by a password. Export it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None


def refuse_encrypted(files: Iterable[File]) -> None:
    """Stops at a file that is there in encrypted form alone."""
    names = {file.name.lower(): file.name for file in files}
    for name, written in names.items():
        if name.endswith((".gpg", ".pgp")) and name[:-4] not in names:
            raise InputError(
                f"{written} is encrypted. Unpack the export if it is zipped, and decrypt its files with your private "
                "key: gpg --decrypt-files *.gpg. Then give that folder."
            )


def is_collection(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or path.is_dir()


def list_files(path: Path) -> tuple[list[File], list[str]]:
    """The files of a folder or zip, or the one file; and the names of any subfolders, which are not entered."""
    with opening(str(path)):
        if not path.is_dir():
            file = _on_disk(path, Allowance(path.name, path.stat().st_size))
            return _in_zip(file) if is_collection(path) else ([file], [])
        entries = sorted(entry for entry in path.iterdir() if not _is_litter(entry.name))
        if len(entries) == 1 and is_collection(entries[0]) and not entries[0].is_symlink():
            return list_files(entries[0])
        paths = [entry for entry in entries if entry.is_file()]
        allowance = Allowance(str(path), sum(one.stat().st_size for one in paths))
        return [_on_disk(one, allowance) for one in paths], [f"{entry.name}/" for entry in entries if entry.is_dir()]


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


def _on_disk(path: Path, allowance: Allowance) -> File:
    def load() -> bytes:
        size = path.stat().st_size
        check_unpacked(path.name, size, size)
        return path.read_bytes()

    return File(path.name, load, allowance)


def _in_zip(file: File) -> tuple[list[File], list[str]]:
    archive = open_archive(file.name, file.load())
    names = sorted({member.filename for member in archive.infolist() if not member.is_dir()})
    parts = {name: PurePosixPath(name.replace("\\", "/")).parts for name in names}
    parts = {name: steps for name, steps in parts.items() if steps and not any(map(_is_litter, steps))}
    # Zipping a folder puts everything below that folder's name.
    depth = min(map(len, parts.values()), default=0)
    files = [
        File(steps[-1], partial(read_member, archive, name), file.allowance)
        for name, steps in parts.items()
        if len(steps) == depth
    ]
    return files, sorted({f"{steps[depth - 1]}/" for steps in parts.values() if len(steps) > depth})


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _gunzip(file: File, data: bytes) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.GzipFile(fileobj=packed) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            unpacked.write(chunk)
            check_unpacked(file.name, unpacked.tell(), packed.tell())
            file.count_as(unpacked.tell())
    return unpacked.getvalue()
