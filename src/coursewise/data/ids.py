"""One spelling for an id, whether it comes from a file or from a request."""

import re
import unicodedata

INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f\u200b\ufeff]"


def clean_id(typed: object) -> str:
    """As the reader cleans a cell: no invisible characters, plain spaces, composed accents, and trimmed."""
    text = str(typed)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", re.sub(INVISIBLE, "", text).replace("\xa0", " "))
    return text.strip()
