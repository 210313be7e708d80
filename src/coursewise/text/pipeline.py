"""From text to words, and from a word to the term that it is compared by."""

import re
import unicodedata
from dataclasses import dataclass

HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{HAN}]+|\.(?i:net)\b|[^\W_{HAN}]+(?:\+\+|#)?")
_ENGLISH = "a an and are as at be by for from in is it of on or that the this to we will with you your".split()


@dataclass(frozen=True)
class Pipeline:
    language: str = "en"

    def words(self, text: str) -> list[str]:
        import rjieba

        runs = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
        words = [word for run in runs for word in (rjieba.cut_for_search(run) if run >= "\u3400" else [run])]
        return [word for word in words if word not in _ENGLISH and len(word) > 1]
