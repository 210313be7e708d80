"""Evidence as a sentence, in English or Chinese."""

from collections.abc import Callable
from datetime import date
from typing import Literal

from coursewise.data.states import State
from coursewise.explain.evidence import Evidence
from coursewise.graph.knowledge import ADVISED, FOLLOWS, REQUIRES, SAME_AS

Language = Literal["en", "zh"]
Standing = State | Literal["assumed"]  # in a cited course; "assumed" if it only counts as taken for one request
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
    "required with": ("Leads to {via}, like {course}", "与{course}同为《{via}》的先修课"),
    "same concepts": ("Covers “{via}”, like {course}", "与{course}都涉及“{via}”"),
    "same": ("Same {relation} ({via}) as {course}", "与{course}的{relation}相同（{via}）"),
    "through": ("Linked through {via} to {course}", "通过“{via}”与{course}相关"),
    "version": ("Another version of {course}", "是{course}的另一个版本"),
    "later_part": ("Continues {course}", "是{course}的后续部分"),
    "earlier_part": ("An earlier part of {course}", "是{course}之前的部分"),
    "learners": ("{learners:,} learners took both this and {course}", "有 {learners} 位学员同时学习了本课和{course}"),
    "many learners": ("Chosen by {share:.0%} of the learners of {course}", "{course}，有 {share:.0%} 的学员也选了本课"),
    "subject": ("More in {subject}, after {course}", "与{course}同属{subject}"),
    "keywords": ("Shares {keywords} with {course}", "与{course}都涉及{keywords}"),
    "related": ("In a field close to {course}", "与{course}领域相近"),
    "named related": ("Covers {keywords}, in a field close to {course}", "涉及{keywords}，与{course}领域相近"),
    "history": ("Suggested because of {course}", "根据{course}推荐"),
    "interests": ("Matches your interests", "符合你的兴趣"),
    "interests_related": ("Related to your interests", "与你的兴趣相关"),
    "named interests": ("Matches your interests: {keywords}", "符合你的兴趣：{keywords}"),
    "search": ("Matches your search", "符合你的搜索"),
    "starter": ("A starter suggestion", "入门推荐"),
    "named starter": ("A starter on {keywords}", "入门推荐，涉及{keywords}"),
    "popular starter": ("A starter that {learners:,} learners took", "入门推荐，已有 {learners} 位学员学习"),
    "founding starter": ("A starter that {dependants:,} courses build on", "入门推荐，是 {dependants} 门课的先修课"),
    "popular": ("Popular: {learners:,} learners took it", "热门课程，已有 {learners} 位学员学习"),
    "foundation": ("A prerequisite for {dependants:,} courses", "是 {dependants} 门课的先修课"),
    "named catalogue": ("Another course to explore, on {keywords}", "另一门可以了解的课程，涉及{keywords}"),
    "catalogue": ("Another course to explore", "另一门可以了解的课程"),
}
# In a list of courses like one course, that one needs no mention.
_AMONG_SIMILAR = _SENTENCES | {
    "keywords": ("Also covers {keywords}", "同样涉及{keywords}"),
    "same concepts": ("Also covers “{via}”", "同样涉及“{via}”"),
    "same": ("Same {relation} ({via})", "{relation}相同（{via}）"),
    "learners": ("{learners:,} learners took both", "有 {learners} 位学员两门课都学过"),
    "many learners": ("{share:.0%} of this course's learners took it too", "本课有 {share:.0%} 的学员也学过"),
    "subject": ("Also in {subject}", "同属{subject}"),
    "related": ("In a nearby field", "领域相近"),
    "named related": ("In a nearby field: {keywords}", "领域相近，涉及{keywords}"),
}
# After a course that is only assumed, whose bare title cannot open a Chinese sentence as its topic.
_AFTER_ASSUMED = _SENTENCES | {
    "many learners": (_SENTENCES["many learners"][0], "学过{course}的学员中，有 {share:.0%} 也选了本课"),
}
_COUNTING = {
    "counts": ("Counts toward {requirement} in {programme}.", "计入{programme}的“{requirement}”。"),
    "counts for programme": ("Counts toward {programme}.", "计入{programme}。"),
    "required": ("Required for {programme}, due {due}.", "{programme}的必修课，截止日期为 {due}。"),
}
RESERVED = {"": ("", ""), "new": ("New. ", "新课。"), "promoted": ("Promoted. ", "推广。")}  # these open a reason
_MANY = 0.1  # a smaller share of learners reads better as a count
_CITED: dict[Standing | None, tuple[str, str]] = {
    None: ("this course", "本课"),
    "assumed": ("{}", "《{}》"),
    State.VIEWED: ("{}, which you looked at", "你浏览过的《{}》"),
    # Not "are taking": an export without outcomes leaves every enrolment in progress, however old.
    State.IN_PROGRESS: ("{}, which you enrolled in", "你选修的《{}》"),
    State.PASSED: ("{}, which you took", "你学过的《{}》"),
    State.WAIVED: ("{}, which you have credit for", "你已获学分的《{}》"),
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


def sentence(evidence: Evidence, state: Standing | None, title_of: Callable[[str], str], language: Language) -> str:
    """`state` is the learner's in the cited course, or None where there is no learner."""
    side = LANGUAGES.index(language)
    name, relation, via = _path_wording(evidence, title_of) if evidence.kind == "path" else (_form(evidence), "", "")
    sentences = _AFTER_ASSUMED if state == "assumed" else _SENTENCES if state else _AMONG_SIMILAR
    text = sentences[name][side].format(
        course=_CITED[state][side].format(title_of(evidence.course_id)) if evidence.course_id else "",
        relation=_CHINESE_RELATIONS.get(relation, relation) if side else relation.replace("_", " "),
        via=via,
        learners=evidence.learners,
        share=evidence.share,
        subject=evidence.subject,
        dependants=evidence.dependants,
        keywords=(", ", "、")[side].join(f"“{word}”" for word in evidence.keywords),
    )
    return text + (".", "。")[side]


def counting_sentence(programme: str, requirement: str, due: date | None, language: Language, then: str) -> str:
    """The reason for a course that counts toward a programme, and `then` any further sentence."""
    name = "required" if due else "counts" if requirement != programme else "counts for programme"
    side = LANGUAGES.index(language)
    opening = _COUNTING[name][side].format(programme=programme, requirement=requirement, due=due)
    return (" ", "")[side].join(filter(None, (opening, then)))


def _form(evidence: Evidence) -> str:
    match evidence:
        case Evidence("learners", share=float(share)) if share >= _MANY:
            return "many learners"
        case Evidence("interests" | "related" | "catalogue" | "starter") if evidence.keywords:
            return f"named {evidence.kind}"
        case Evidence("starter") if evidence.learners or evidence.dependants:
            return "popular starter" if evidence.learners else "founding starter"
    return evidence.kind


def _path_wording(evidence: Evidence, title_of: Callable[[str], str]) -> tuple[str, str, str]:
    first, last = evidence.path[0], evidence.path[-1]
    if len(evidence.path) == 1:
        if first.relation not in (REQUIRES, ADVISED, FOLLOWS, SAME_AS):
            return "linked", first.relation, ""
        return first.relation if first.tail == evidence.course_id else f"before {first.relation}", "", ""
    via = first.tail if first.head == evidence.course_id else first.head
    if first.relation == last.relation == REQUIRES and first.head == last.head:
        return "required with", "", title_of(via)
    if first.relation != last.relation or first.tail != last.tail:
        return "through", "", via
    if first.relation == REQUIRES:
        return "same requirement", "", title_of(via)
    return "same concepts" if first.relation == "concepts" else "same", first.relation, via
