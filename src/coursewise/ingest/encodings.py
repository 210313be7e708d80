"""The bytes of a text file as UTF-8."""

import codecs
import io
import re
from itertools import islice

from coursewise.errors import InputError

# What Excel writes on Windows, in any language. Among the rarer ones are some that would misread plain ASCII.
_CANDIDATES = (*(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 950)), "gb18030", "utf-8")
_UTF16 = ("utf-16", "utf-16-le", "utf-16-be")
_WORD = re.compile(rb"(?<![@-\xff])[@-\x7f]*+[\x80-\xff][@-\xff]*")  # that has a byte beyond ASCII
_SAMPLE_LINES = 2_000
_FEWEST_BYTES = 8  # beyond ASCII, to tell scripts apart: three Chinese characters can be good Korean
# A few Chinese characters in GBK can be valid UTF-8 too, but then give phonetic signs and old Cyrillic: 医学 is ҽѧ.
_RARE_LETTER = re.compile(
    r"(?<![A-Za-z])[\u01b1-\u02ff\u0370-\u0383\u03cf-\u03ff\u0460-\u048f\u0492-\u052f\u0700-\u07ff](?![A-Za-z])"
)


def to_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text and its encoding. `encoding` is the user's, for a file that is not UTF-8: one folder often has both."""
    is_utf16 = data.count(0, 0, 200) > 3
    if not is_utf16 and _is_utf8(data):
        data, encoding = data.removeprefix(codecs.BOM_UTF8), "utf-8"
    else:
        encoding = codecs.lookup(encoding or _guessed(name, data, is_utf16)).name
        if (decoded := _decoded(data, encoding)) is None:
            raise InputError(f"{name} is not valid {encoding}. Name its encoding with --encoding.")
        data = decoded.lstrip("\ufeff").encode(errors="replace")
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Export it again.")
    return data, encoding


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _is_utf8(data: bytes) -> bool:
    if data.isascii():  # most long logs are, and need no second copy
        return True
    text = _decoded(data, "utf-8")
    return text is not None and not (_decoded(data, "gb2312") and _RARE_LETTER.search(text))


def _guessed(name: str, data: bytes, is_utf16: bool) -> str:
    """chardet's one guess. On little evidence it stands only if the text is plain Western European."""
    import chardet

    # Only the words beyond ASCII are evidence: beside them, English text would vote for cp1252.
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), _SAMPLE_LINES)
    sample = data if is_utf16 else b" ".join(_WORD.findall(b"".join(lines)))
    guess = chardet.detect(sample, include_encodings=_UTF16 + _CANDIDATES)["encoding"]
    enough = is_utf16 or sum(byte > 127 for byte in sample) >= _FEWEST_BYTES
    if guess and guess != "utf-8" and (enough or sample.decode(guess, "replace") == _decoded(sample, "cp1252")):
        return guess
    raise InputError(
        f"The text of {name} does not show its encoding. Name that with --encoding, such as gbk, big5, cp1252 or "
        "utf-8, or save the file from Excel as CSV UTF-8."
    )
