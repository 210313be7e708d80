"""The texts that hold a course's rules: its three rule columns, and some sentences of its description."""

import re
from typing import NamedTuple

import polars as pl

from coursewise.requirements.incremental import incremental
from coursewise.requirements.names import Names
from coursewise.requirements.passage import Passage
from coursewise.requirements.tokens import labels
from coursewise.requirements.vocabulary import Role

RULE_COLUMNS = ("prerequisites", "corequisites", "exclusions")
# A registrar's version of each rule column, and the course's written rules as they stood when those were made.
CORRECTED = tuple(f"corrected_{name}" for name in RULE_COLUMNS)
CORRECTION_COLUMNS = (*CORRECTED, "corrected_from")

# Polars picks out the sentences that may hold a rule, so that the rest of a description is never parsed.
_CUES = (
    r"(?i-u:credit|not (?:able|open|avail|permit|elig|for|have|be |also|take|enrol|regist|repeat)"
    r"|cannot|unable to|ineligible|closed to|only one|exclu|preclu|prohibit|incompat|allowed|forbidden"
    r"|restrictions?:|equivalen(?:t|cy):|requisite|req:|concurrent|simultaneous|in conjunction"
    r"|same time|alongside|taken (?:together )?with)"
    "|互斥|排斥|不[得能可允予计重]|只能|同修|并修|同时|先修"
)
_SENTENCE = r"(?:[^.。]|\.[0-9a-z])+"
_LONGEST_SENTENCE = 1_000  # characters; a longer one is prose, whatever it mentions
_TAKEN_TOGETHER = re.compile(
    r"(?i)\b(?:must|required to|is to|^\W*to)\b[^#]{0,30}(?:concurrent|simultaneous|in conjunction|alongside|same time"
    r"|co-?req|taken (?:together )?with #)|(?:concurrent|simultaneous) (?:enrol+ment|registration)[^.;]{0,60}\brequired"
    r"|requires (?:concurrent|simultaneous)|(?:须|需要?|应)[^,;]{0,20}(?:同时|同步)(?:修|选|学)"
)
_HEDGED = re.compile(r"(?i)\b(?:not|may|if|who|unless|recommended|normally|majors)\b|建议|不")


class Sources(NamedTuple):
    prerequisites: str = ""
    corequisites: str = ""
    exclusions: str = ""
    description: str = ""  # its sentences that may hold a rule, with "。" between them
    corrected_prerequisites: str = ""
    corrected_corequisites: str = ""
    corrected_exclusions: str = ""
    corrected_from: str = ""

    @property
    def sentences(self) -> list[str]:
        return self.description.split("。") if self.description else []

    @property
    def texts(self) -> tuple[str, ...]:
        return (*self, *self.sentences)

    @property
    def corrections(self) -> tuple[str, str, str]:
        return self.corrected_prerequisites, self.corrected_corequisites, self.corrected_exclusions


def source_table(courses: pl.DataFrame, names: Names) -> pl.DataFrame:
    """course_id, and the fields of `Sources`."""
    sentences = _rule_sentences(courses.with_columns(with_digits=names.all_have_digits))
    return courses.with_columns(sentences["description"]).select("course_id", *Sources._fields)


def sources_in(table: pl.DataFrame) -> dict[str, Sources]:
    """For each course of a `source_table` that has any."""
    ids, *columns = (column.to_list() for column in table)
    return {course: Sources._make(own) for course, own in zip(ids, zip(*columns, strict=True), strict=True) if any(own)}


@incremental("description", "with_digits")
def _rule_sentences(courses: pl.DataFrame) -> pl.DataFrame:
    """A sentence without a digit names no course in a catalogue whose names are all `with_digits`."""
    sentence, described = pl.col("description"), pl.repeat("", len(courses), eager=True).alias("description")
    sentences = courses.with_row_index().filter(sentence.str.contains(_CUES))
    if sentences.is_empty():
        return described.to_frame()
    sentences = sentences.with_columns(sentence.str.extract_all(_SENTENCE)).explode("description")
    may_name = ~pl.col("with_digits") | sentence.str.contains("[0-9０-９]")
    sentences = sentences.filter(sentence.str.contains(_CUES), sentence.str.len_chars() <= _LONGEST_SENTENCE, may_name)
    joined = sentences.group_by("index").agg(sentence.str.strip_chars().str.join("。"))
    return described.scatter(joined["index"], joined["description"]).to_frame()


def labelled_part(sentence: Passage, has_prerequisites: bool) -> str:
    """A description's sentence from its first label on. The prerequisites column wins over a label for the same."""
    for label in labels(sentence.masked):
        if label.role is not Role.ADVISED and not (label.role is Role.REQUIRED and has_prerequisites):
            return sentence.written(label.start, len(sentence.masked))
    return ""


def demands_corequisite(sentence: Passage) -> bool:
    """Whether a description's sentence plainly says that a course must be taken together with this one."""
    return bool(_TAKEN_TOGETHER.search(sentence.masked)) and not _HEDGED.search(sentence.masked)


def same_words(one: str, other: str) -> bool:
    """A spreadsheet may change line ends and spacing."""
    return "".join(one.split()) == "".join(other.split())
