"""Audits of one history, or of a cohort."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

import polars as pl

from coursewise.data.dataset import LEARNER_PROGRAMME_SCHEMA
from coursewise.data.histories import Histories
from coursewise.errors import InputError
from coursewise.explain.wording import Language
from coursewise.planning.programmes.audit import Tally, held_in
from coursewise.planning.programmes.counting import Counting
from coursewise.planning.programmes.results import Audit
from coursewise.planning.programmes.wording import PlanWording
from coursewise.planning.situation import Situation
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted

Enrolled = Mapping[str, date | None]  # a learner's programmes, and when each is due

_IDS = pl.List(pl.String)
_COHORT: dict[str, Any] = {
    "learner_id": str,
    "programme": str,
    "status": str,
    "due": date,
    "overdue": bool,
    "requirements_met": int,
    "requirements": int,
    "open": _IDS,
    "in_progress": _IDS,
    "still_needed": _IDS,
}


def counting_of(catalogue: Catalogue) -> Counting:
    return Counting(catalogue.offerings, catalogue.groups)


def tally_of(fitted: Fitted, history: Histories, programme: str) -> Tally:
    catalogue = fitted.catalogue
    situation = Situation(catalogue.curriculum, (), history, catalogue.offered())
    return Tally(fitted.programmes.get(programme), situation, held_in(situation), counting_of(catalogue))


def audit(
    fitted: Fitted,
    history: Histories,
    programme: str | None,
    enrolled: Enrolled,
    language: Language | None = None,
    unknown: tuple[str, ...] = (),
) -> Audit:
    """`programme` is by default the learner's one."""
    if programme is None:
        if len(enrolled) != 1:
            own = f"The learner is in {' and '.join(enrolled)}" if enrolled else "None is known for this learner"
            raise InputError(f"Name the programme to audit. {own}.")
        [programme] = enrolled
    wording = PlanWording(fitted.catalogue.checked_language(language), fitted.catalogue.ids)
    tally = tally_of(fitted, history, programme)
    result = tally.audit(wording.ids)
    set_due(result, enrolled)
    entries = (block.entries[at] for block in tally.programme.blocks for at in tally.open_entries(block))
    closed, offered = tally.out_of_reach(), tally.situation.offered
    notes = {
        "not_in_catalogue": [name for entry in entries for name in entry.unknown],
        "withdrawn": wording.ids_of(row for row in closed if not offered[row]),
        "barred": wording.ids_of(row for row in closed if offered[row]),
        "set_aside": list(map(repr, unknown)),
    }
    result.notes = tuple(wording.say(phrase, wording.listed(names)) for phrase, names in notes.items() if names)
    return result


def set_due(result: Audit, enrolled: Enrolled) -> None:
    result.due = enrolled.get(result.programme)
    result.overdue = _is_overdue(result.status, result.due)


def cohort_of(
    fitted: Fitted, programme: str | None, ids: pl.Series | None, enrolled: Mapping[str, Enrolled], everyone: pl.Series
) -> pl.DataFrame:
    """The learner, programme and due date of each audit that is asked for."""
    rows = [(learner, *place) for learner, own in enrolled.items() for place in own.items()]
    places = pl.DataFrame(rows, LEARNER_PROGRAMME_SCHEMA, orient="row")
    if programme is None:
        if not rows:
            raise InputError("Name the programme to audit, or fit with a table of learners' programmes.")
        return places if ids is None else places.filter(pl.col("learner_id").is_in(ids.implode()))
    name = fitted.programmes.get(programme).name
    members = places.filter(programme=name)
    if ids is None:
        ids = members["learner_id"] if rows else everyone
    wanted = pl.DataFrame({"learner_id": ids}).with_columns(programme=pl.lit(name))
    return wanted.join(members, on=wanted.columns, how="left")


def audit_cohort(fitted: Fitted, places: pl.DataFrame, histories: Histories) -> pl.DataFrame:
    rows, summaries = [], {}
    for line, (learner, programme, due) in enumerate(places.iter_rows()):
        tally = tally_of(fitted, histories.between(line, line + 1), programme)
        if (key := tally.likeness) not in summaries:
            summaries[key] = _summary(tally, fitted.catalogue)
        status, *rest = summaries[key]
        rows.append((learner, tally.programme.name, status, due, _is_overdue(status, due), *rest))
    return pl.DataFrame(rows, _COHORT, orient="row").sort(~pl.col("overdue"), "programme", "learner_id")


def _summary(tally: Tally, catalogue: Catalogue) -> tuple[str, int, int, list[str], list[str], list[str]]:
    blocks, wording = tally.programme.blocks, PlanWording(catalogue.language, catalogue.labels)
    statuses = [tally.status(block) for block in blocks]
    needed = []
    for block in filter(tally.missing, blocks):
        if block.needs_every_entry:
            entries = (block.entries[at] for at in tally.open_entries(block))
            for entry in entries:
                ways = [" + ".join(wording.ids_of(tally.left_of(one) or one)) for one in entry.options]
                needed.append(wording.listed(ways or entry.unknown, "either"))
        else:
            needed.append(wording.say("amount_of", wording.amount(tally.missing(block), block.unit), block.name))
    named = (
        [block.name for block, own in zip(blocks, statuses, strict=True) if own == status]
        for status in ("open", "in_progress")
    )
    return tally.overall, statuses.count("met"), len(blocks), next(named), next(named), needed


def _is_overdue(status: str, due: date | None) -> bool:
    return status != "met" and due is not None and due < datetime.now(UTC).date()
