"""Small JSON files through which the processes that share a folder agree."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from coursewise.errors import CoursewiseError

Note = TypeVar("Note", bound=BaseModel)


def read_note(path: Path, kind: type[Note]) -> Note | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise CoursewiseError(f"{path} is damaged. Restore it, or delete it to have it made anew.") from None


def write_note(path: Path, note: BaseModel) -> None:
    """A reader sees the old note or the new. Only the file's owner can read it."""
    with TemporaryDirectory(dir=path.parent) as folder:
        with NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(note.model_dump_json(indent=1).encode())
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
