"""What a path says, in English and Chinese."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

_MOST_NAMED = 5
_PHRASES = {
    "comma": (", ", "、"),
    "semicolon": ("; ", "；"),
    "or": (", or ", "，或"),
    "more": ("{0} and {1} more", "{0}及另外 {1} 项"),
    # Notes
    "reached": ("{0} is taken already.", "已修完 {0}。"),
    "reached_as": ("{0} is taken already, as {1}.", "已修完 {0}（即 {1}）。"),
    "in_progress": ("{0} is in progress: it is reached once it is passed.", "{0} 正在修读，通过后即达成目标。"),
    "inferred": ("Counted as met, since what is taken builds on it: {0}.", "已修课程以 {0} 为先修，故视为已满足。"),
    "goal_inferred": (
        "A course already taken builds on {0}. If there is credit, mark it as waived.",
        "已修课程以 {0} 为先修。如已有学分，请将其标为免修。",
    ),
    "restricted": ("Only some students may take {0}: check eligibility.", "{0} 仅限部分学生修读，请确认资格。"),
    "unproven": (
        "This path is valid, but there were too many alternatives to prove it the shortest.",
        "此路径可行，但备选方案过多，未能证明它是最短的。",
    ),
    "set_aside": ("Not in the catalogue, so set aside: {0}.", "课程目录中没有 {0}，已略过。"),
    # Errors
    "goal_not_offered": ("{0} is not on offer.", "{0} 目前未开设。"),
    "same_as": (" It is the same as {0}.", "它与 {0} 是同一门课。"),
    "goal_excluded": ("{0} is both a goal and excluded.", "{0} 既是目标，又被排除。"),
    "goal_barred": ("No path leads to {0}: credit for {1} bars it.", "无法修读 {0}：它与已修的 {1} 互斥。"),
    "blocked": (
        "No path leads to {0}: it depends on {1}. Mark a course as waived if there is credit for it.",
        "没有通往 {0} 的路径：它依赖{1}。如某门课已有学分，请将其标为免修。",
    ),
    "not_offered": ("what is not on offer ({0})", "未开设的课程（{0}）"),
    "excluded": ("what is excluded ({0})", "被排除的课程（{0}）"),
    "barred": ("what a taken course bars ({0})", "与已修课程互斥的课程（{0}）"),
    "cycle": ("a cycle ({0} require one another)", "互为先修的课程（{0}）"),
    "clash": (
        "No path leads to {0}: every open route has a course that another bars ({1}).",
        "没有通往 {0} 的路径：每条可选路线都含有互斥的课程（{1}）。",
    ),
    "bars": ("{0} bars {1}", "修过 {0} 便不能修 {1}"),
    "bar_each_other": ("{0} and {1} bar each other", "{0} 与 {1} 互斥"),
    "gave_up": (
        "No path to {0} was found: there were too many alternatives and exclusions to try them all.",
        "未找到通往 {0} 的路径：备选方案和互斥规则过多，未能全部尝试。",
    ),
}


@dataclass(frozen=True)
class Wording:
    phrases: ClassVar[dict[str, tuple[str, str]]] = _PHRASES
    language: str
    ids: Sequence[str]

    def say(self, phrase: str, *values: object) -> str:
        return self.phrases[phrase][self.language == "zh"].format(*values)

    def listed(self, items: Iterable[str], separator: str = "comma") -> str:
        """The first few, and how many more there are."""
        distinct = list(dict.fromkeys(items))
        first = self.say(separator).join(distinct[:_MOST_NAMED])
        return first if len(distinct) <= _MOST_NAMED else self.say("more", first, len(distinct) - _MOST_NAMED)

    def names(self, *rows: int) -> str:
        return self.listed(self.ids_of(rows))

    def ids_of(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.ids[row] for row in rows)
