"""One pipeline for Chinese, English and the other languages: from text to words, and from a word to its stem.

The libraries load on first use, so that a model which is never asked about free text does not wait for them.
"""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from coursewise.data.markup import without_html

HAN = "\u3400-\u9fff"
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff"  # vowel signs, which \w leaves out
_PUNCTUATION = ',.:;!?()/|&"“”《》、。\n'
_CHINESE = re.compile(f"([{HAN}]+)")
_RUN_ON = "[a-z]{3,}+(?=[A-Z][a-z])"  # the first word of "onlineWhen", which an export left without its line break
_PLAIN_WORD = f"[a-z{HAN}]++(?=[ ,.])"  # a short cut for the commonest kind
_WORD = re.compile(
    rf" ?({_PLAIN_WORD}|{_RUN_ON}|[\w{MARKS}]+(?:\+\+|(?<=\b[CcFf])#)?|\.(?:NET|[Nn]et)\b|[{_PUNCTUATION}])"
)
_NOT_NAME = re.compile(rf"[^\w{MARKS}+#]+|_")
_TAG = re.compile(r"</\w+>|<(?:br|hr|img|li|p)\b[^<>]*>|<!--", re.IGNORECASE)
# Without "https://" or "www.", a link needs a host that cannot be a name such as "node.js/express" or "asp.net/mvc".
_HOST = r"(?:[a-z0-9-]{2,}+\.){1,5}(?:com|org|edu|gov|[a-z0-9-]{2,}+\.(?!js)[a-z]{2})/"
_LINK = re.compile(rf"(?:https?://|(?<![A-Za-z0-9-])(?:www\.(?=[a-z0-9-]++\.)|{_HOST}))[!-~]*")
_START_OF_A_PATH = re.compile(r"\.[a-z]{2,3}/")

# The published lists hold subjects too (computer, web, AI, trabajo). So the English one, and the longer words of the
# others, only mark a word as common.
_FUNCTION_WORDS = """
    a about above after again against all also am among an and any are aren as at be because been before being below
    between both but by can cannot could d did didn do does doesn doing don down during e each either etc even ever
    few for from further g had has have having he her here hers him his how however i if in into is isn it its itself
    just ll m many may me might more most much must my no nor not now of off on once only onto or other others our
    ours out over own per re s same shall she should so some such t than that the their theirs them themselves then
    there these they this those through thus to too toward towards under until up upon us ve very via was we were
    what when where whether which while who whom whose why will with within without won would yet you your yours
    yourself
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def is_chinese(word: str) -> bool:
    return "\u3400" <= word[:1] <= "\u9fff"


def plain(text: str) -> str:
    """`text` without markup, entities, links or full-width forms. The `<` of `a<b` or `List<T>` is not markup."""
    if "<" in text and _TAG.search(text):
        text = without_html(text)
    text = unicodedata.normalize("NFKC", html.unescape(text))
    may_have_a_link = "://" in text or "www." in text or ("/" in text and _START_OF_A_PATH.search(text))
    return _LINK.sub(" ", text) if may_have_a_link else text


def name_key(name: str) -> str:
    """What is left of a title or code once case, spacing and punctuation are set aside."""
    return _NOT_NAME.sub("", plain(name).lower())


@dataclass(frozen=True)
class Pipeline:
    language: str = "en"
    stop_words: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()

    def words(self, text: str) -> list[str]:
        """Every word of `text` as it is written, in order, with the punctuation that ends a phrase."""
        if not self.terms:
            return _segment(plain(text))
        parts = self._term_pattern.split(plain(text))
        return [word for at, part in enumerate(parts) for word in ([part] if at % 2 else _segment(part))]

    def stems(self, words: list[str]) -> list[str]:
        """What each word is compared by: "" for a stop word or punctuation."""
        import Stemmer

        folded = [word.lower() for word in words]
        try:
            stems = Stemmer.Stemmer(self.language, 0).stemWords(folded)  # a stemmer cannot be shared by threads
        except KeyError:  # this language has stop words only
            stems = folded
        return [
            lower if lower in self._terms or word == "IT" else "" if lower in self._stop_words else stem
            for word, lower, stem in zip(words, folded, stems, strict=True)
        ]

    def is_common(self, word: str) -> bool:
        """Whether the full published stop lists hold `word`."""
        return word.lower() in self._common_words

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset(plain(term).strip().lower() for term in self.terms)

    @cached_property
    def _term_pattern(self) -> re.Pattern[str]:
        longest_first = "|".join(map(re.escape, sorted(self._terms, key=lambda term: (-len(term), term))))
        inside_word = rf"(?<=[^\W{HAN}])(?=[^\W{HAN}])"
        return re.compile(rf"(?!{inside_word})({longest_first})(?!{inside_word})", re.IGNORECASE)

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        from stopwordsiso import stopwords

        short = (word for word in stopwords({self.language} - {"en"}) if len(word) <= 4)
        own = (plain(word).strip().lower() for word in self.stop_words)
        return frozenset([*stopwords("zh"), *short, *FUNCTION_WORDS, *_PUNCTUATION, *own])

    @cached_property
    def _common_words(self) -> frozenset[str]:
        from stopwordsiso import stopwords

        return frozenset(stopwords(["en", self.language])) - self._terms


def _segment(text: str) -> list[str]:
    if not text.isascii() and len(parts := _CHINESE.split(text)) > 1:
        import rjieba

        runs = "\n".join(parts[1::2])  # cut in one call, since no word spans a line break
        parts[1::2] = f" {' '.join(rjieba.cut(runs))} ".split("\n")
        text = "".join(parts)
    return _WORD.findall(text.replace("_", " "))
