"""The English and Chinese wording that gives a prerequisites text its structure."""

import re
from enum import Enum, auto


class Kind(Enum):
    COURSE = auto()
    WORD = auto()  # anything that is not listed here
    FILLER = auto()  # adds nothing to a course that it stands beside: "successful completion of"
    # Separators, from the tightest to the loosest.
    PLUS = auto()
    OR = auto()
    AND = auto()
    COMMA = auto()
    SEMICOLON = auto()
    STOP = auto()
    OPEN = auto()
    CLOSE = auto()
    # Quantifiers.
    SOME_OF = auto()
    SOME_OF_THOSE = auto()  # comes after its list: "……之一"
    EITHER = auto()
    BOTH = auto()
    # Markers, which say what part the courses near them play.
    BEFORE = auto()
    BEFORE_OR_WITH = auto()
    WITH = auto()
    ADVICE = auto()
    EXAMPLE = auto()
    ASIDE = auto()


NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5}

_NOW = r"(?:(?:con)?current(?:ly)?|simultaneous(?:ly)?)"
_ENROLLED = r"(?:regist(?:ration|ered)|enrol+(?:ment|ed))"
_DONE = r"(?:credit|complet(?:ion|ed)|prior|previous(?:ly)?|past|passed|taken)"
_ALONGSIDE = rf"(?:(?:be )?{_NOW}(?: {_ENROLLED})?|{_ENROLLED}(?: {_NOW})?)"
_COUNT = r"(?:one|two|three|four|five|six|[1-9])"

# In order: at one place in the text the first pattern that matches wins.
_ENGLISH = (
    (
        Kind.BEFORE_OR_WITH,
        rf"{_DONE}(?: (?:in|of|for|{_ENROLLED}|completion|credit)){{0,3}},? (?:and/)?or {_ALONGSIDE}",
    ),
    (
        Kind.BEFORE_OR_WITH,
        rf"{_NOW}(?: {_ENROLLED})?(?: in| with)?,? or (?:{_DONE}(?! to)(?: completion| credit)?|subsequent to|after)",
    ),
    (Kind.BEFORE_OR_WITH, rf"(?:prior to|before) or {_NOW}(?! with)|pre-?(?:requisites?)? ?(?:or|/) ?co-?requisites?"),
    (Kind.BEFORE_OR_WITH, rf"(?:(?:both|either|all) (?:of which )?|which )?(?:may|can) be (?:taken )?{_NOW}(?! with)"),
    (Kind.BEFORE_OR_WITH, rf"{_NOW} {_ENROLLED} (?:is )?(?:allowed|permitted|accepted|acceptable|sufficient|ok)"),
    (Kind.WITH, rf"(?:concurrent|simultaneous)(?:ly)?(?: {_ENROLLED})?|co-?req(?:uisite)?s?|in conjunction with"),
    (Kind.WITH, r"(?:at|in|during) the same (?:time|term|semester)|also (?:enrol+|register)"),
    (Kind.ADVICE, r"recommend(?:ed|s)?|suggested|advis(?:ed|able)|preferred|desir(?:able|ed)|encouraged|optional"),
    (Kind.ADVICE, r"helpful|useful|beneficial|an? (?:plus|advantage|asset)|not (?:required|necessary|needed)"),
    (Kind.EXAMPLE, r"preferably|ideally|such as|for (?:example|instance)|e\. ?g"),
    (Kind.FILLER, r"(?:in |of )?or (?:exemption from|placement (?:beyond|out of))"),
    (Kind.WORD, r"not? (?:less|lower) than"),
    (Kind.ASIDE, r"not|no|cannot|never|without|unless|if|except|same as|see|former(?:ly)?|previously numbered"),
    (Kind.ASIDE, r"placement|priority|excluding|other than|consider|prerequisite (?:for|to)|to (?:enrol+|register)"),
    (Kind.BEFORE, r"complet(?:ion|ed)|credit (?:in|for)|pre-?req(?:uisite)?(?:s|\(s\))?"),
    (
        Kind.SOME_OF,
        rf"(?:(?:at least|any) )?{_COUNT} (?:courses? )?(?:of|from|among)(?: the following(?: \w+)?:| the following)?",
    ),
    (Kind.SOME_OF, r"any of(?: the following(?: \w+)?:| the following)?"),
    (Kind.EITHER, r"either(?: of)?"),
    (Kind.WORD, r"both (?:are |is )?(?:preferred|recommended)"),
    (Kind.BOTH, r"both(?: of)?"),
    (Kind.WORD, r"or (?:better|higher|above|more|greater|older|later|newer)|(?:dept|jr|sr|prof|dr|ph\.d|i\.e|u\.s)\."),
    (Kind.PLUS, r"(?:together|along) with"),
    (Kind.OR, r"and/or|or|alternatively,?"),
    (Kind.AND, r"and|plus|as well as"),
    (Kind.SEMICOLON, r"but|however|although|though"),
    (Kind.FILLER, r"of|in|for|the|is|are|be|been|have|has|must|take|taken|pass(?:ed)?|success?ful(?:ly)?|all|with"),
    (
        Kind.FILLER,
        r"courses?|students?|requires?|required|needs?|complete|finish(?:ed)?|first|then|after|strongly|highly",
    ),
)
_OTHER = (
    (
        Kind.BEFORE_OR_WITH,
        r"(?:先修|已修|修过|完成)?或者?(?:同时|同步|正在)(?:修读|选修|学习|进行学习|修)?|可以?(?:同时|同步)(?:修读|选修|学习|修)?",
    ),
    (Kind.WITH, r"(?:同时|同步)(?:修读|选修|学习|修)|同修"),
    (Kind.ADVICE, r"建议|推荐|最好|更佳|为佳|更好|有帮助"),
    (Kind.EXAMPLE, r"例如|比如"),
    (Kind.ASIDE, r"无需|无须|不需|不必|不要求|不得|不能|不可"),
    (
        Kind.SOME_OF_THOSE,
        r"(?:中的?|其中)?(?:之一|(?:至少|任意|任选|任何|任|选)?其?[一两二三四五1-9]门(?:课程?)?|任选其一)(?!\s*[:A-Za-z0-9《])",
    ),
    (Kind.SOME_OF, r"(?:至少|任意|任选|任何|任|选)[一两二三四五1-9]门(?:课程?)?:?"),
    (Kind.OR, r"或者?|或是|\|\|?"),
    (Kind.AND, r"以及|并且|和|与|及|且|并|&&?"),
    (
        Kind.FILLER,
        r"先?修完|先修|前置|预修|均可|修读|修过|学过|学完|学习|完成|通过|课程|要求|需要|必须|已经|以下|下列|[需须先已课的了等]",
    ),
    (Kind.FILLER, r"(?m:^)[0-9]{1,2}[.)](?![0-9])"),  # the number of a line
    (Kind.COMMA, r"[,、]"),
    (Kind.SEMICOLON, r"[;\n•]"),
    (Kind.STOP, r"[.!?](?![A-Za-z0-9])|\.(?=(?-i:[A-Z]))|。"),
    (Kind.OPEN, r"[(\[]"),
    (Kind.CLOSE, r"[)\]]"),
)
_PATTERNS = (
    *((kind, rf"(?<![a-z0-9-])(?:{pattern})(?![a-z0-9-])".replace(" ", r"[ \t]")) for kind, pattern in _ENGLISH),
    *_OTHER,
    (Kind.WORD, r"https?://[^\s,;]*[^\s,;.]|[a-z0-9]+(?:['.-][a-z0-9]+){0,20}|[^\W_]"),
)
KINDS = tuple(kind for kind, _ in _PATTERNS)  # by the number of the group that matched, less one
WORDING = "(?i)" + "|".join(f"({pattern})" for _, pattern in _PATTERNS)

# Every text that recommends a course holds one of these. Polars can test it, since it looks neither ahead nor back.
MAY_ADVISE = "(?i)" + "|".join(pattern for kind, pattern in _ENGLISH + _OTHER if kind in (Kind.ADVICE, Kind.EXAMPLE))
NOTHING_NEEDED = re.compile(
    r"(?i)\W{0,9}(none|nil|null|n/?a|no|(there (are|is) )?no (formal )?(prereq|requirement|prior )[\w ]{0,40}"
    r"|暂?无|没有|不限|(无|无需|不需要?|没有)(任何|特殊|特别)?(先修|预备|前置|基础|要求)\w{0,6})?\W{0,9}"
)
# "No prerequisites: everyone is welcome!" is no condition either, unless it goes on to make one.
OPEN_TO_ALL = re.compile(
    r"(?i)^(none|暂?无)[.。,!]|\bno prerequisites?\b|(无|无需|不需要?|没有)(任何)?(先修|先行|预备|前置|基础知识)"
)
DEMANDS = re.compile(
    r"(?i)\b(but|however|except|other than|beyond|besides|must|should|only|restricted|standing|consent|permission)\b"
    r"|但|除|须|限|仅|只|具备|(?<![无不])需"
)
