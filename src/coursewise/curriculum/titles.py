"""What a title says of a course: which others share it, which part of a series it is, and whether it has a subject."""

import re

import polars as pl

from coursewise.requirements.incremental import incremental

# Said of one run or edition of a course, and not of its content: "(self-paced)", "(2019-2020)", （国际版）.
_EDITION = (
    r"\(\s*(?:(?:spring|summer|fall|autumn|winter|self.?paced|international|online|edition|version|(?:full|part).time"
    r"|20\d\d|\d\d\b[春秋]|[春夏秋冬]|[年季]|学期|自主模式|国际版|[中英]文版|新版|慕课|mooc)[\s,/–-]*)+\)"
)
# Higher Physics 1A stands in for Physics 1A.
_TRACK = re.compile(r"^(?:higher|honou?rs|accelerated|intensive|engineering) ")
_WORDED = {"one": 1, "two": 2, "three": 3, "four": 4, "上": 1, "中": 2, "下": 3}
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_ORDINALS = _WORDED | {
    word: at for words in (_ROMAN, "一二三四五六七八九十", map(str, range(1, 21))) for at, word in enumerate(words, 1)
}
_NUMBER = r"[ivx]{1,4}|[1-9][0-9]?"
_CHINESE = "[一二三四五六七八九十上中下]"
_PART_WORD = r"(?:part|level|course|unit|module|parte|partie|teil)\s*"
_SUBTITLE = r"\s*(?P<subtitle>[:(—–].*|-\D.*)?$"
_PART_FORMS = (
    rf"^(?P<name>.{{2,}}?)\(\s*(?:{_PART_WORD}|第)?(?P<number>{_NUMBER}|{_CHINESE})(?P<letter>[a-d])?(?:册|篇|部分?)?\s*\)"
    r"\s*(?P<subtitle>.+)?",
    rf"^(?P<name>.{{2,}}?)\W{_PART_WORD}(?P<number>{_NUMBER}|one|two|three|four)(?P<letter>[a-d])?{_SUBTITLE}",
    rf"^(?P<name>.+?[^a-z0-9.])(?P<number>{_NUMBER})(?P<letter>[a-d])?{_SUBTITLE}",
    rf"^(?P<name>.{{2,}}?)[\s之]第?(?P<number>{_CHINESE})(?P<letter>)(?:册|篇|部分?)?(?P<subtitle>)$",
    rf"^(?P<name>.+?[^a-z0-9.])(?P<number>)(?P<letter>[a-d]){_SUBTITLE}",
)
_PARTS = tuple(map(re.compile, _PART_FORMS))
_MAY_BE_A_PART = re.compile(rf"\d|\b(?:[ivx]+|[a-d]|part)\b|{_CHINESE}", re.ASCII)
_PART_SCHEMA = pl.Schema({"title": pl.String(), "series": pl.String(), "part": pl.Int32()})
_NOT_IN_A_KEY = r"[^\p{L}\p{M}\p{N}+#]+"
FIRST_PART = 10  # parts count in tens, which leaves room for 1A and 1B
_LETTERS = {"a": 0, "b": 1, "c": 2, "d": 3}

# A placeholder is a slot on the timetable: its content changes with each run, or is arranged for each student.
_ARRANGED = (
    r"\b(?:special(?:ized)?|spec|selected|sel|directed|independent|indep|ind|individual|indiv|supervised|guided)\.? "
    r"(?:\w+ )?(?:topics?|study|studies|readings?|research|problems|projects?|work|investigations?|programs?)\b"
    r"|\b(?:thesis|theses|dissertation|internships?|externship|practicum|apprentice(?:ship)?|colloquium|proseminar)\b"
    r"|\b(?:work|industry|industrial|field|professional|clinical) placement\b|\bwork term\b|\bco-?op\b"
    r"|\bco-?operative (?:education|work)\b|\b(?:study|studies|seminar) abroad\b|\bexchange program"
    r"|\b(?:open|senior|graduate|undergraduate|honou?rs|research|departmental|directed) seminars?\b"
    r"|\b(?:undergrad(?:uate)?|ugrad|graduate|doctoral|honou?rs|senior) (?:research|project|essay|tutorial)\b"
    r"|(?:毕业(?:论文|设计)|学位论文|实习|独立研究)(?:\W|$)"
)
# What a platform's staff leave in the catalogue after trying it out. "Test Automation" and 软件测试 are subjects.
_DUMMY = (
    r"^(?:(?:test|demo|dummy|sample|sandbox)\W*(?:course|class|module)|(?:测试|測試|演示|示例)用?(?:课程?|課程?|班|训练营)"
    r"|test|demo|sandbox|测试|測試)[\W\d_]*$"
)
# On a university's timetable these are placeholders too, but among online courses they are ordinary titles.
_OPEN_ENDED = (
    r"\b(?:advanced|adv|current|contemporary|variable|honou?rs|graduate)\.? (?:topics?|study|studies|readings?)\b"
    r"|^(?:topics|research|readings) in\b|\bhonours$|专题研[究讨]$"
    r"|\b(?:freshm[ae]n|first.year|transfer.year) (?:\w+ )?(?:seminar|orientation|experience)"
    r"|^orientation\b|orientation seminar|\bproject(?: \w{1,2})?$|\bresearch \d\w?$"
    r"|\bresearch (?:lab )?experience"
)
# These words name no subject, so a title that has no others does not either.
_FORMAT = r"seminars?|topics?|research|projects?|readings?|tutorials?|honou?rs|workshop|problems|teaching|fieldwork"
_QUALIFIER = (
    r"advanced|adv|senior|junior|freshm[ae]n|first|year|student|undergraduate|graduate|masters?|group|capstone"
    rf"|introductory|interdisciplinary|experience|course|supplement|and|or|in|for|the|{_NUMBER}|[a-d]"
)
_ONLY_A_FORMAT = rf"^(?:(?:{_QUALIFIER})\W+)*(?:{_FORMAT})(?:\W+(?:{_FORMAT}|{_QUALIFIER}))*\W*$"
_VARIES = (
    r"(?i)\b(?:topics?|content|subject(?: matter| offerings)?)(?: covered)? (?:will |may )?(?:vary|varies)\b"
    r"|\bsee (?:the )?(?:class schedule|timetable) for (?:current )?topics"
)


@incremental("course_id", "title")
def read_titles(courses: pl.DataFrame) -> pl.DataFrame:
    """For each course: `plain`, its title in lower case; `title` and `series`, keys that it shares with its other
    versions and with its other parts; and `part`, which rises along a series. A title with no number is a first part.
    """
    plain = pl.col("title").str.normalize("NFKC").str.to_lowercase().str.replace_all("&amp;", "&", literal=True)
    named = pl.col("title") != pl.col("course_id")  # an id that stands in for a title says nothing
    plain = pl.when(named).then(plain.str.replace_all(_EDITION, "").str.strip_chars()).otherwise(pl.lit(""))
    titles = courses.select("course_id", plain=plain)
    titles = titles.hstack(pl.DataFrame(list(map(_as_part, titles["plain"])), _PART_SCHEMA, orient="row"))
    keys = pl.col("title", "series").str.replace_all("&", "and", literal=True).str.replace_all(_NOT_IN_A_KEY, "")
    keys_or_own = pl.when(pl.col("title") != "").then(pl.col("title", "series")).otherwise("\n" + pl.col("course_id"))
    return titles.with_columns(keys).select("plain", keys_or_own, "part")


def _as_part(title: str) -> tuple[str, str, int]:
    """The title in its standard form, the name of its series, and its part."""
    found = _MAY_BE_A_PART.search(title) and next(filter(None, (form.match(title) for form in _PARTS)), None)
    if not found or (number := _ORDINALS.get(found["number"] or "1")) is None:
        return title, title, FIRST_PART
    series, part = _TRACK.sub("", found["name"]), FIRST_PART * number + _LETTERS.get(found["letter"], 0)
    # "Calculus I" and "Calculus" are one title, as are "Calculus II" and "Calculus 2".
    return title if found["subtitle"] else series + ("" if part == FIRST_PART else str(part)), series, part


@incremental("plain", "description", "timetabled")
def find_placeholders(courses: pl.DataFrame) -> pl.DataFrame:
    """Special topics, theses, test courses and their like. `timetabled` courses have a code or carry credit."""
    titles = courses["plain"]
    found = titles.str.contains(f"{_ARRANGED}|{_DUMMY}")
    if courses["timetabled"].any():
        found |= courses["timetabled"] & titles.str.contains(f"{_OPEN_ENDED}|{_ONLY_A_FORMAT}")
    if (names_a_format := titles.str.contains(rf"(?-u:\b)(?:{_FORMAT})")).any():
        found |= names_a_format & courses["description"].str.contains(_VARIES)
    return found.to_frame("placeholder")


def find_selective(titles: pl.Series) -> pl.Series:
    """The honours or accelerated track of a course, which most newcomers do not take."""
    return titles.str.contains(r"(?i)\b(?:honou?rs|accelerated)\b|^higher \w+ \d")
