"""The bytes of a text file as UTF-8."""

import codecs
import io
from contextlib import suppress
from itertools import islice

from coursewise.errors import InputError

# What Excel writes on Windows, in any language. Among the rarer ones are some that would misread plain ASCII.
_ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp932", "cp949", "cp950", "cp874"]
_ENCODINGS += [f"cp{page}" for page in range(1250, 1259)]
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(1, 32)), b" " * 31)  # a few would make a short file pass for binary
_SEPARATORS_AS_SPACES = bytes.maketrans(b',;"', b"   ")
_SAMPLE_WORDS = 5_000
_CLOSE_RIVAL = 0.75  # of the best guess's confidence
_FEWEST_BYTES = 6  # beyond ASCII, to tell Asian scripts apart: two Chinese characters are often good Korean


def to_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text and its encoding. `encoding` is the user's, for a file that is not UTF-8: one folder often has both."""
    if _is_utf8(data):
        data, encoding = data.removeprefix(codecs.BOM_UTF8), "utf-8"
    else:
        encoding = codecs.lookup(encoding or _detected(name, data)).name
        try:
            data = data.decode(encoding).lstrip("\ufeff").encode()
        except UnicodeError:
            raise InputError(f"{name} is not valid {encoding}. Name its encoding with --encoding.") from None
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Export it again.")
    return data, encoding


def _is_utf8(data: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return not _is_utf16(data) and (data.isascii() or bool(data.decode()))
    return False


def _is_utf16(data: bytes) -> bool:
    return data.count(0, 0, 200) > 3


def _detected(name: str, data: bytes) -> str:
    import chardet

    # Only the words beyond ASCII are evidence: beside them, English text would vote for cp1252.
    words = (word for line in io.BytesIO(data) for word in line.translate(_SEPARATORS_AS_SPACES).split())
    sample = b" ".join(islice((word for word in words if not word.isascii()), _SAMPLE_WORDS))
    sample = data if _is_utf16(data) else sample.translate(_CONTROLS_AS_SPACES)
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS, no_match_encoding=None)
    close = [guess for guess in guesses if guess["confidence"] >= _CLOSE_RIVAL * guesses[0]["confidence"]]
    names = [codecs.lookup(guess["encoding"]).name for guess in close if guess["encoding"]]
    if len({sample.decode(one, "replace") for one in names}) == 1 and (
        names[0].startswith(("cp125", "utf-16")) or sum(byte > 127 for byte in sample) >= _FEWEST_BYTES
    ):
        return names[0]
    likely = f" It may be {' or '.join(names[:3])}." if names else ""
    raise InputError(
        f"{name} is not UTF-8, and its text does not show what it is.{likely} Save it as UTF-8, or name its "
        "encoding, as in --encoding gbk or --encoding cp1252."
    )
