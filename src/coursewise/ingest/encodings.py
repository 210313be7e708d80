"""The bytes of a text file as UTF-8."""

import codecs
import io
import re
from itertools import islice

from coursewise.errors import InputError

# What Excel writes on Windows, in any language. Among the rarer ones are some that would misread plain ASCII.
_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257", "cp1258")
_OTHERS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "gb18030", "cp932", "cp949", "cp950")
_UTF16 = ("utf-16", "utf-16-le", "utf-16-be")
_CONTROLS_AND_SEPARATORS = bytes(range(1, 32)) + b',;"'
_AS_SPACES = bytes.maketrans(_CONTROLS_AND_SEPARATORS, b" " * len(_CONTROLS_AND_SEPARATORS))
_SAMPLE_WORDS = 5_000
_CLOSE_RIVAL = 0.75  # of the best guess's confidence
_FEWEST_BYTES = 8  # beyond ASCII, to tell scripts apart: three Chinese characters can be good Korean
# A few Chinese characters in GBK can be valid UTF-8 too, but then give phonetic signs and old Cyrillic: 医学 is ҽѧ.
_RARE_LETTER = re.compile(
    r"(?<![A-Za-z])[\u01b1-\u02ff\u0370-\u0383\u03cf-\u03ff\u0460-\u048f\u0492-\u052f\u0700-\u07ff](?![A-Za-z])"
)


def to_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text and its encoding. `encoding` is the user's, for a file that is not UTF-8: one folder often has both."""
    if _is_utf8(data):
        data, encoding = data.removeprefix(codecs.BOM_UTF8), "utf-8"
    else:
        encoding = codecs.lookup(encoding or _detected(name, data)).name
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
    if _is_utf16(data) or data.isascii():  # most long logs are ASCII, and need no second copy
        return not _is_utf16(data)
    text = _decoded(data, "utf-8")
    return text is not None and not (_decoded(data, "gb2312") and _RARE_LETTER.search(text))


def _is_utf16(data: bytes) -> bool:
    return data.count(0, 0, 200) > 3


def _detected(name: str, data: bytes) -> str:
    import chardet

    # Only the words beyond ASCII are evidence: beside them, English text would vote for cp1252.
    words = (word for line in io.BytesIO(data) for word in line.translate(_AS_SPACES).split() if not word.isascii())
    sample = data if _is_utf16(data) else b" ".join(islice(words, _SAMPLE_WORDS))
    possible = ("utf-8", *_LATIN, *_OTHERS, *_UTF16)
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=possible, no_match_encoding=None)
    close = [guess for guess in guesses if guess["confidence"] >= _CLOSE_RIVAL * guesses[0]["confidence"]]
    names = [codecs.lookup(guess["encoding"]).name for guess in close if guess["encoding"]]
    if names[:1] == ["cp1252"]:  # the other Latin pages share most of its letters, so they are always close
        names[1:] = [one for one in names if one not in _LATIN]
    enough = sum(byte > 127 for byte in sample) >= _FEWEST_BYTES
    agreed = len({_decoded(sample, one) for one in names}) == 1 and names[0] != "utf-8"
    if agreed and (enough or names[0] in (*_LATIN, *_UTF16)):
        return names[0]
    raise InputError(
        f"The text of {name} does not show its encoding. Name that with --encoding, such as gbk, big5, cp1252 or "
        "utf-8, or save the file from Excel as CSV UTF-8."
    )
