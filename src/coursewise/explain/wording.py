"""Evidence as a sentence, in English or Chinese."""

from collections.abc import Callable
from typing import Literal

from coursewise.data.states import State
from coursewise.explain.evidence import Evidence
from coursewise.graph.knowledge import ADVISED, FOLLOWS, REQUIRES, SAME_AS

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")

_SENTENCES = {
    REQUIRES: ("Builds on {course}", "以{course}为基础"),
    ADVISED: ("Advised after {course}", "建议在{course}之后学习"),
    FOLLOWS: ("Often taken after {course}", "常在{course}之后学习"),
    SAME_AS: ("Equivalent to {course}", "与{course}等价"),
    f"before {REQUIRES}": ("Background for {course}", "是{course}的先修课之一"),
    f"before {ADVISED}": ("Advised background for {course}", "是{course}建议的先修课"),
    f"before {FOLLOWS}": ("Often taken before {course}", "常在{course}之前学习"),
    f"before {SAME_AS}": ("Equivalent to {course}", "与{course}等价"),
    "linked": ("Linked by “{relation}” to {course}", "与{course}有“{relation}”关系"),
    "same requirement": ("Builds on {via}, like {course}", "与{course}一样以《{via}》为基础"),
    "same concepts": ("Covers “{via}”, like {course}", "与{course}都涉及“{via}”"),
    "same": ("Same {relation} ({via}) as {course}", "与{course}的{relation}相同（{via}）"),
    "through": ("Linked through {via} to {course}", "通过“{via}”与{course}相关"),
    "learners": ("{learners:,} learners took both this and {course}", "有 {learners} 位学员同时学习了本课和{course}"),
    "keywords": ("Shares {keywords} with {course}", "与{course}都涉及{keywords}"),
    "related": ("Related to {course}", "与{course}相关"),
    "interests": ("Matches your interests", "符合你的兴趣"),
    "search": ("Matches your search", "符合你的搜索"),
    "starter": ("A starter suggestion", "入门推荐"),
    "popular": ("Popular with learners", "广受学员欢迎"),
    "catalogue": ("Also in the catalogue", "课程目录中的其他课程"),
}
# In a list of courses like one course, its title would stand on every row.
_AMONG_SIMILAR = _SENTENCES | {
    "keywords": ("Also covers {keywords}", "同样涉及{keywords}"),
    "same concepts": ("Also covers “{via}”", "同样涉及“{via}”"),
    "same": ("Same {relation} ({via})", "{relation}相同（{via}）"),
    "learners": ("{learners:,} learners took both", "有 {learners} 位学员两门课都学过"),
}
_CITED: dict[State | None, tuple[str, str]] = {
    None: ("{}", "《{}》"),
    State.VIEWED: ("{}, which you looked at", "你浏览过的《{}》"),
    State.IN_PROGRESS: ("{}, which you took", "你学过的《{}》"),
    State.PASSED: ("{}, which you took", "你学过的《{}》"),
    State.FAILED: ("{}, which you tried", "你尝试过的《{}》"),
    State.DROPPED: ("{}, which you started", "你选过的《{}》"),
}
_CHINESE_RELATIONS = {
    "teacher": "教师",
    "school": "学校",
    "category": "类别",
    "level": "难度",
    "language": "语言",
    "department": "院系",
}


def sentence(evidence: Evidence, state: State | None, title_of: Callable[[str], str], language: Language) -> str:
    """`state` is the learner's in the cited course, or None where there is no learner."""
    side = LANGUAGES.index(language)
    name, relation, via = _path_wording(evidence, title_of) if evidence.kind == "path" else (evidence.kind, "", "")
    text = (_SENTENCES if state else _AMONG_SIMILAR)[name][side].format(
        course=_CITED[state][side].format(title_of(evidence.course_id)) if evidence.course_id else "",
        relation=_CHINESE_RELATIONS.get(relation, relation) if side else relation.replace("_", " "),
        via=via,
        learners=evidence.learners,
        keywords=(", ", "、")[side].join(f"“{word}”" for word in evidence.keywords),
    )
    return text + (".", "。")[side]


def _path_wording(evidence: Evidence, title_of: Callable[[str], str]) -> tuple[str, str, str]:
    first, last = evidence.path[0], evidence.path[-1]
    if len(evidence.path) == 1:
        if first.relation not in (REQUIRES, ADVISED, FOLLOWS, SAME_AS):
            return "linked", first.relation, ""
        return first.relation if first.tail == evidence.course_id else f"before {first.relation}", "", ""
    via = first.tail if first.head == evidence.course_id else first.head
    if first.relation != last.relation or first.tail != last.tail:
        return "through", "", via
    if first.relation == REQUIRES:
        return "same requirement", "", title_of(via)
    return "same concepts" if first.relation == "concepts" else "same", first.relation, via
