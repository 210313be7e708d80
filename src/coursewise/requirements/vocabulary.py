"""The English and Chinese wording that gives a rule its structure. In every pattern, "#" stands for a course."""

import re
from enum import Enum, auto


class Kind(Enum):
    __hash__ = object.__hash__  # several times quicker than an Enum's own

    COURSE = auto()
    WORD = auto()  # anything that is not listed here
    FILLER = auto()  # adds nothing to a course that it stands beside: "successful completion of"
    # Ways to do without a course.
    EQUIVALENT = auto()
    WAIVER = auto()
    SCHOOLING = auto()
    # Separators, from the tightest to the loosest.
    SLASH = auto()
    DASH = auto()  # within a sequence: "MUS 137A-B-C"
    PLUS = auto()
    OR = auto()
    AND = auto()
    COMMA = auto()
    SEMICOLON = auto()
    STOP = auto()
    # Structure.
    OPEN = auto()
    CLOSE = auto()
    COLON = auto()
    LABEL = auto()  # "Corequisites:"
    ITEM = auto()  # "(a)", "2)", "Option 1"
    IF = auto()  # "If enrolled in a Bachelor degree then"
    # Quantifiers.
    SOME_OF = auto()
    SOME_OF_THOSE = auto()  # comes after its list: "……之一"
    CREDITS_FROM = auto()
    ALL_OF = auto()
    EITHER = auto()
    BOTH = auto()
    # Markers, which say what part the courses near them play.
    BEFORE = auto()
    BEFORE_OR_WITH = auto()
    WITH = auto()
    ADVICE = auto()
    EXAMPLE = auto()
    ASIDE = auto()
    REPLACES = auto()  # "A may be substituted for B"
    REPLACED_BY = auto()


class Role(Enum):
    __hash__ = object.__hash__

    REQUIRED = auto()
    CONCURRENT = auto()  # required, before or at the same time
    COREQUISITE = auto()
    EXCLUDED = auto()
    ADVISED = auto()
    SUBSTITUTION = auto()  # in a sentence that lets one course stand in for another
    CONDITION = auto()  # part of a condition that the logic does not hold


NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "nine": 9, "twelve": 12}
NUMBERS |= {"一": 1, "两": 2, "二": 2, "三": 3, "四": 4, "五": 5}

_NOW = r"(?:(?:con)?current(?:ly)?|simultaneous(?:ly)?)"
_ENROLLED = r"(?:regist(?:ration|ered)|enrol+(?:ment|ed|ing)?|taking)"
_DONE = r"(?:credit|complet(?:ion|ed?)|prior|previous(?:ly)?|past|passed|taken)"
_ALONGSIDE = rf"(?:(?:(?:must )?be |are )?(?:taken )?{_NOW}(?: {_ENROLLED})?|(?:be |are )?{_ENROLLED}(?: {_NOW})?)"
_COUNT = r"(?:one|two|three|four|five|six|[1-9])"
_PRE = r"pre-? ?req(?:uisite)?(?:s|\(s\))?"
_CO = r"co-? ?req(?:uisite)?(?:s|\(s\))?"
_PRE_OR_CO = rf"(?:{_PRE}|pre-?) ?(?:or|/|and/or) ?{_CO}|(?:{_CO}|co-?) ?(?:or|/) ?{_PRE}"
_CREDITS = r"(?:credits?|units?(?: of credit)?|uoc|(?:credit )?(?:hours|points)|cp|fces?)"
_ADVICE = r"recommend(?:ed|s|ations?)?|suggested|advis(?:ed|able|ory)|preferred|desir(?:able|ed)|encouraged|optional"
_HELPFUL = r"helpful|useful|beneficial|advantageous|an? (?:plus|advantage|asset)|not (?:required|necessary|needed)"
_EXAMPLE = r"preferably|ideally|such as|for (?:example|instance)|e\. ?g\.?"
_ZH_ADVICE = r"建议|推荐|最好|更佳|为佳|更好|有帮助"
_ZH_EXAMPLE = r"例如|比如"
_ZH_TAKE = r"(?:修读|选修|学习|进行学习|修)"

# Whole words, in lower case. At one place in the text the first pattern that matches wins.
_ENGLISH = (
    (Kind.IF, r"if [^#.]{1,150}?then|(?:^|(?<=[.;] ))(?:for [^#.;:]{1,40}|(?:under)?graduates?(?: students)?)(?=:)"),
    (
        Kind.BEFORE,
        r"(?:may not|cannot|must not) [a-z ]{1,40}? (?:without|unless|until)"
        r"|(?:may|can) (?:enrol+|register)[a-z ]{0,20} if(?= (?:they|you) have (?!not))",
    ),
    (Kind.REPLACES, r"(?:substitut\w+|stand in) for|in (?:place|lieu) of|instead of|(?:may|can) replace"),
    (Kind.REPLACED_BY, r"(?:replaced|substituted) (?:by|with)"),
    (
        Kind.BEFORE_OR_WITH,
        rf"{_DONE}(?: (?:in|of|for|{_ENROLLED}|completion|credit)){{0,3}},? (?:and/)?or {_ALONGSIDE}"
        rf"|{_NOW}(?: {_ENROLLED})?(?: in| with)?,? or (?:{_DONE}(?! to)(?: completion| credit)?|subsequent to|after)"
        rf"|(?:prior to|before) or {_NOW}(?! with #)|{_PRE_OR_CO}"
        rf"|(?:(?:both|either|all|any|one) (?:of (?:which|these) )?|which )?(?:may|can) be (?:taken |completed )?"
        rf"(?:{_NOW}(?! with #)|(?:as )?(?:an? )?{_CO})"
        rf"|(?:{_NOW} {_ENROLLED}|concurrency) (?:is )?(?:allowed|permitted|accepted|acceptable|sufficient|ok)",
    ),
    (Kind.ASIDE, rf"(?:may|can) be taken (?:{_NOW}|at the same time|in conjunction)(?= (?:with|as) #)"),
    (
        Kind.WITH,
        rf"(?:concurrent|simultaneous)(?:ly)?(?: {_ENROLLED})?|{_CO}|in conjunction with|alongside|co-?{_ENROLLED}"
        r"|(?:at|in|during) the same (?:time|term|semester)|also (?:enrol+|register)"
        r"|(?:must|to) be taken (?:together )?with(?= #)",
    ),
    (Kind.ADVICE, rf"{_ADVICE}|{_HELPFUL}|assumed knowledge|but (?:is |are )?not required(?! [a-z])"),
    (Kind.EXAMPLE, rf"(?:{_EXAMPLE}),?"),
    (Kind.FILLER, r"(?:in |of )?or (?:exemption from|placement (?:beyond|out of))"),
    (Kind.WORD, r"not? (?:less|lower) than|(?:work|field|clinical|industry) placement|advanced placement"),
    (
        Kind.SCHOOLING,
        r"placement|(?:high|secondary)[- ]school|(?:grade|year) 1[0-2]|gcse|hsc|vce|cegep|[34]u"
        r"|a-levels?|a levels|(?<!at )a level(?! of)"
        r"|(?:pre-?calculus|calculus|math(?:ematics)?|chemistry|physics|biology|english) (?:1[12]|3[01](?:-[12])?)",
    ),
    (
        Kind.ASIDE,
        r"not|no|cannot|never|without|unless|if|except|same as|see|former(?:ly)?|(?:previously |re)numbered|priority"
        r"|excluding|other than|consider|prerequisite (?:for|to)"
        r"|to (?:enrol+|register)(?= (?:in|for) #)|(?:beyond|above)(?= #)"
        r"|(?:before|prior to) (?:enrol+(?:ing|ment) in|registering (?:in|for)|taking)(?= #[^#.]*(?:\.|$))"
        r"|(?:restricted|limited|open) to(?= #[#, a-z–-]*majors?\b)"
        r"|cross[- ]?list(?:ed|ings?)|identical|previously(?= #)|previously (?:offered|known|listed)"
        r"|replaces|(?:higher|greater) than(?= #)",
    ),
    (Kind.BEFORE, rf"complet(?:ion|ed)|credit (?:in|for)|{_PRE}"),
    (
        Kind.CREDITS_FROM,
        rf"(?:[0-9]{{1,3}}(?:\.[0-9]+)?|{_COUNT}|nine|twelve) ?{_CREDITS} (?:(?:chosen|selected) )?"
        r"(?:from|among|(?:of|in)(?= the following| \(?#[,)]))",
    ),
    (
        Kind.SOME_OF,
        rf"(?:(?:at least|any) )?(?:{_COUNT}(?: or more)?|an?(?= course from))"
        r"(?: (?:(?!of |or |and |years?|terms?|semesters?)[\w-]+ ){0,4}?"
        r"(?:courses?|subjects?|modules?|papers?|class(?:es)?)(?: in \w+(?: \w+)?(?= from))?)?"
        r"(?: chosen| selected| out)? (?:of|from|among(?:st)?)(?: either)?"
        r"|(?:an?|one|two|three) (?:[a-z]+ ){0,3}?courses?(?: in(?: \w+){1,3})?(?=:| \(#,)"
        rf"|(?:at least|any) {_COUNT}(?=:)|any (?:of|courses? from)|any(?: [a-z-]+){{1,5}}(?= \(#,)",
    ),
    (Kind.ALL_OF, r"(?:all|each) of(?! which)"),
    (Kind.EITHER, r"either(?: of)?"),
    (Kind.WORD, r"both (?:are |is )?(?:preferred|recommended)"),
    (Kind.BOTH, r"both(?: of)?"),
    (
        Kind.WORD,
        r"or (?:better|higher|above|more|greater|older|later|newer)|and (?:above|higher)"
        r"|(?:dept|jr|sr|prof|dr|ph\.d|i\.e|u\.s|min|approx|incl|equiv)\.",
    ),
    (Kind.PLUS, r"(?:together|along|in combination) with"),
    (Kind.OR, r"and ?/ ?or|or|alternatively,?|otherwise(?=,? #)|an alternative(?: [a-z]+){0,5}? is"),
    (Kind.AND, r"and|plus|as well as"),
    (Kind.SEMICOLON, r"but|however|although|though"),
    (Kind.EQUIVALENT, r"equivalents?|similar|comparable"),
    (Kind.WAIVER, r"consent|permission|approval"),
    (
        Kind.FILLER,
        r"of|in|for|the|is|are|be|been|have|has|must|take|taken|pass(?:ed)?|success?ful(?:ly)?|all|with|following"
        r"|courses?|students?|requires?|required|needs?|complete|finish(?:ed)?|first|then|after|strongly|highly",
    ),
)
_CHINESE = (
    (Kind.BEFORE_OR_WITH, rf"(?:先修|已修|修过|完成)?或者?(?:同时|同步|正在){_ZH_TAKE}?|可以?(?:同时|同步){_ZH_TAKE}?"),
    (Kind.WITH, rf"(?:同时|同步|同一?学期){_ZH_TAKE}|同修|并修"),
    (Kind.ADVICE, _ZH_ADVICE),
    (Kind.EXAMPLE, _ZH_EXAMPLE),
    (Kind.ASIDE, r"无需|无须|不需|不必|不要求|不得|不能|不可"),
    (Kind.REPLACES, r"可以?(?:替代|代替)(?=#)"),
    (Kind.REPLACED_BY, r"可以?[用由以](?=#.{0,20}(?:替代|代替))"),
    (Kind.SCHOOLING, r"高中|中学|分级(?:考试|测试)"),
    (Kind.EQUIVALENT, r"同等|相当"),
    (Kind.WAIVER, r"同意|批准|许可"),
    (
        Kind.SOME_OF_THOSE,
        r"(?:中的?|其中)?(?:之一|(?:至少|任意|任选|任何|任|选)?其?[一两二三四五1-9]门(?:课程?)?|任选其?一|[二三四五]选一)"
        r"(?!门|\s*[:#a-z0-9《])",
    ),
    (Kind.SOME_OF, r"(?:至少|任意|任选|任何|任|选)修?[一两二三四五1-9]门(?:课程?)?|之一(?=:)"),
    (Kind.OR, r"或者|或是|或"),
    (Kind.AND, r"以及|并且|和|与|及|且|并"),
    (
        Kind.FILLER,
        r"先?修完|先修|前置|预修|均可|修读|修过|学过|学完|学习|完成|通过|课程|要求|需要|必须|已经|以下|下列|[需须先已课的了等]",
    ),
)
_SIGNS = (
    (Kind.COURSE, r"#"),
    (Kind.SCHOOLING, r"§"),  # a school subject written as a code, "CHEM 12"
    (Kind.WORD, r", (?:(?:all|both|each|either) )?with(?= (?:an? |at least|min|grade))"),  # the comma ends no item
    (Kind.ITEM, r"(?<![\w'])\(?(?:[a-h1-9]|i{1,3}|iv|v)\)|(?m:^)[1-9]\.(?![0-9])|\boption [a-e1-9]\b"),
    (Kind.SLASH, r"(?<=[#§)\]}%])\s?/|/(?=[\s?]*[#§(\[{])"),
    (Kind.DASH, r"(?<=#)(?:[-–]| (?:–|to|through) )(?=#)"),
    (Kind.OR, r"\|\|?"),
    (Kind.AND, r"&&?|(?<=[#)]) ?\+(?= ?[#(])"),
    (Kind.COMMA, r"[,、]"),
    (Kind.SEMICOLON, r"[;•]|\n(?!\(or )"),
    (Kind.STOP, r"\.(?![0-9])|(?<![/ ])[!?]|。"),  # a "?" on its own is a character that an export has lost
    (Kind.OPEN, r"[(\[{【]"),
    (Kind.CLOSE, r"[)\]}】]"),
    (Kind.COLON, r":"),
)
_ANY_WORD = r"https?://[^\s,;]*[^\s,;.]|[a-z0-9]+(?:['.-][a-z0-9]+){0,20}|[^\W_]"


def _groups(patterns: tuple[tuple[Kind, str], ...]) -> str:
    return "|".join(f"({pattern})" for _, pattern in patterns)


KINDS = (*(kind for kind, _ in _SIGNS + _ENGLISH + _CHINESE), Kind.WORD)  # by the group that matched, less one
WORDING = (
    rf"(?! (?![/+–]|to |through ))(?:{_groups(_SIGNS)}"
    rf"|(?<![a-z0-9])(?=[a-z0-9])(?:{_groups(_ENGLISH)})(?![a-z0-9]|-[a-z0-9])"
    rf"|(?=[^\x00-\x7f])(?:{_groups(_CHINESE)})|({_ANY_WORD}))"
)

# What the words before a colon make of the courses after it.
_NOUNS = (
    r"(?: (?:courses?|subjects?|modules?|units?|preparation|background|knowledge|with|(?:pre)?requisites?)(?:\(s\))?)*"
)
_EXCLUSION = (
    r"anti-? ?req(?:uisite)?|(?:(?:course )?credit )?exclusion|exclude[ds]|preclusion|preclude[ds]|prohibition"
    r"|prohibited|incompatib(?:le|ilit(?:y|ies))|mutually exclusive|non[- ]allowed|forbidden overlap"
)
LABELS = (
    (Role.ADVISED, rf"\b(?:{_ADVICE}|assumed){_NOUNS}|(?:{_ZH_ADVICE})(?:先修)?(?:课程?)?"),
    (Role.CONCURRENT, rf"\b(?:{_PRE_OR_CO}|{_PRE} or concur(?:rent)?){_NOUNS}|先修或同修(?:课程?)?"),
    (Role.COREQUISITE, rf"\b(?:{_CO}|concur(?:rent)?(?: prerequisites?)?){_NOUNS}|(?:同修|并修)(?:课程?|要求)?"),
    (
        Role.EXCLUDED,
        rf"\b(?:{_EXCLUSION})(?:s|\(s\))?{_NOUNS}|^\W*equivalen(?:ts?|cy)|(?:互斥|排斥|不可同修)(?:课程?)?",
    ),
    (Role.REQUIRED, rf"\b(?:{_PRE}|requisites?){_NOUNS}|(?:先修|预修|前置)(?:课程?|要求)"),
)
LABEL_WORDS = ("prerequisite", "corequisite", "antirequisite", "exclusion", "preclusion", "recommended", "prohibition")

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
_ANY_STUDENT = (
    r"(?:[ ,-]+(?:undergraduates?|students|sophomores?|juniors?|seniors?|standing|with|and|or|only))+ *(?:[.;]|$)"
)
RESTRICTION = re.compile(  # in lower-case text
    r"\b(?=[acefhlmoprs])(?:(?:majors?|(?<!undergraduate )students|minors?|freshmen|seniors"
    r"|candidates|programs?|programmes?) only"
    rf"|(?:restricted|limited|reserved) (?:to|for)(?! [0-9]|{_ANY_STUDENT})"
    r"|(?:open|available) only|only (?:open|available|for)"
    r"|open to [^.;]{1,90} only|(?<!not )(?<!not be )(?:enrol+(?:ment|ed)|admission|admitted|acceptance) (?:in|to|into)"
    r" [^.;#]{0,70}?(?:program|major|degree|honou?rs|stream|speciali[sz]ation))"
    r"|仅限|只限|仅面向|限\w{1,12}(?:专业|学生)"
)
