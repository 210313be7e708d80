"""A plan as an Excel sheet to print and hand to a student."""

import unicodedata
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from coursewise.cli.output import replacing
from coursewise.planning.programmes.results import Audit, Plan
from coursewise.planning.programmes.wording import PlanWording

_WIDTHS = (14, 38, 9, 46, 34, 22)  # in characters
_LINE = 15  # points
_INK = "#1F3A5F"
_CELL = {"text_wrap": True, "valign": "top", "bottom": 1, "bottom_color": "#D9DEE5"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "font_color": _INK},
    "heading": {"bold": True, "font_size": 12, "font_color": _INK},
    "text": {"text_wrap": True, "valign": "top"},
    "warning": {"text_wrap": True, "valign": "top", "bg_color": "#FDECEA", "font_color": "#8A1C12"},
    "columns": {"bold": True, "font_color": "white", "bg_color": _INK},
    "term": {"bold": True, "bg_color": "#E8EEF6", "font_color": _INK},
    "cell": _CELL,
}


def write_plan(plan: Plan, learner: str | None, language: str, path: Path) -> None:
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with replacing(path) as draft, draft.open("wb") as file, Workbook(file, options) as workbook:
        sheet = _Sheet(workbook, PlanWording(language, ()))
        sheet.opening(plan, learner)
        sheet.terms(plan)
        for audit in plan.audits:
            sheet.progress(audit)
        sheet.section("notes", plan.notes, "text")


class _Sheet:
    def __init__(self, workbook: Workbook, wording: PlanWording) -> None:
        self._wording, self._say, self._row = wording, wording.say, 0
        self._styles = {name: workbook.add_format(style | {"align": "left"}) for name, style in _STYLES.items()}
        self._sheet = sheet = workbook.add_worksheet(wording.say("study_plan"))
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def opening(self, plan: Plan, learner: str | None) -> None:
        aims = self._wording.listed([audit.programme for audit in plan.audits] or plan.goals)
        self._across(self._say("plan_for", aims), "title", height=26)
        size = self._say("plan_size", len(plan.terms), self._wording.amount(len(plan), "courses"))
        self._across(" · ".join(filter(None, (learner, size, self._credits(plan, None)))), "text")
        self.section("unmet", plan.unmet, "warning")

    def terms(self, plan: Plan) -> None:
        self._row += 1
        self._cells(self._say("step_columns").split("|"), "columns")
        for term, heading in enumerate(plan.terms, 1):
            steps = [step for step in plan if step.term == term]
            self._across(
                " · ".join(filter(None, (heading, self._credits(plan, term) if steps else self._say("free")))), "term"
            )
            for step in steps:
                others = self._wording.listed(step.alternatives[:3])
                self._cells([step.course_id, step.title, step.credits, step.reason, step.conditions, others], "cell")

    def progress(self, audit: Audit) -> None:
        self._row += 1
        heading = self._say("progress_by" if audit.due else "progress_in", audit.programme, audit.due)
        self._across(heading, "heading", height=20)
        self._cells(self._say("requirement_columns").split("|"), "columns")
        for one in audit:
            passed, now, planned = map(self._say("comma").join, (one.passed, one.in_progress, one.planned))
            named = f"{one.requirement} ({self._wording.amount(one.need, one.unit)})"
            self._cells([self._say(f"status_{one.status}"), named, one.done, planned, passed, now], "cell")

    def section(self, heading: str, texts: Sequence[str], style: str) -> None:
        if texts:
            self._row += 1
            self._across(self._say(heading), "heading", height=20)
        for text in texts:
            self._across(text, style)

    def _credits(self, plan: Plan, term: int | None) -> str:
        total = sum(step.credits or 0 for step in plan if term in (None, step.term))
        return self._wording.amount(total, "credits") if total else ""

    def _across(self, text: str, style: str, height: int = 0) -> None:
        self._sheet.merge_range(self._row, 0, self._row, len(_WIDTHS) - 1, text, self._styles[style])
        self._next(height or _LINE * _lines(text, sum(_WIDTHS)) + 3)

    def _cells(self, values: Sequence[object], style: str) -> None:
        self._sheet.write_row(self._row, 0, values, self._styles[style])
        self._next(_LINE * max(map(_lines, map(str, values), _WIDTHS)) + 3)

    def _next(self, height: int) -> None:
        """Excel does not fit a merged row to its text, so every height is set."""
        self._sheet.set_row(self._row, height)
        self._row += 1


def _lines(text: str, width: int) -> int:
    length = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    return max(ceil(length / width), 1)
