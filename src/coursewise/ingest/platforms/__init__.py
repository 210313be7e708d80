"""Each platform's export, mapped onto the rows that ordinary tables give. The same checks follow for both."""

from coursewise.data.report import MOODLE_UPLOAD
from coursewise.ingest.folder import Folder, Picked
from coursewise.ingest.platforms import (
    canvas,
    moodle_flat_file,
    moodle_tables,
    moodle_upload,
    oneroster,
    openedx,
    recbole,
)

# A reader returns nothing unless the folder is its platform's. Those that go by file names alone come first.
_READERS = {
    "RecBole atomic files": recbole.read,
    "an Open edX export": openedx.read,
    "Moodle tables": moodle_tables.read,
    "a School Data Sync export": oneroster.read_school_data_sync,
    "a OneRoster export": oneroster.read,
    "a Canvas export": canvas.read,
    MOODLE_UPLOAD: moodle_upload.read,
    "a Moodle flat file": moodle_flat_file.read,
}


def read_platform(folder: Folder) -> Picked:
    """Empty if the folder is no known export."""
    for layout, read in _READERS.items():
        if picked := read(folder):
            folder.reading.layout = layout
            left_out = {
                kind: [name for name, header in folder.reading.chosen(kind).items() if not header] for kind in picked
            }
            return {kind: [rows.drop(left_out[kind], strict=False) for rows in some] for kind, some in picked.items()}
    return {}
