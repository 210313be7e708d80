"""`coursewise audit` and `coursewise plan`."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coursewise.cli import options
from coursewise.cli.console import note_new_learner
from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.planning.programmes.results import Audit, Plan
    from coursewise.recommender.catalogue import Catalogue

logger = logging.getLogger(__name__)

_OPTIONS_PRINTED = 8
_STANDING = {
    "met": "is complete",
    "in_progress": "will be complete once the courses in progress are passed",
    "open": "is not complete yet",
}


def audit(
    folder: options.ModelFolder,
    programme: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The degree or job role to check. By default, each of the learner's own."),
    ] = None,
    learner: options.Learner = None,
    taken: options.Taken = None,
    waived: options.Waived = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Give a row for every learner, with those who are overdue first.")
    ] = False,
    language: options.Language = None,
    as_json: options.Json = False,
    output: options.Output = None,
    database: options.Database = None,
) -> None:
    """Show what a learner still lacks for a programme. Each requirement is met, in progress or open."""
    import polars as pl

    from coursewise.cli.output import check_output, show
    from coursewise.model import load

    if everyone and (learner is not None or taken or waived):
        raise InputError("Ask for one learner (--learner, --taken, --waived) or for --all; not both.")
    check_output(output)
    model = load(folder, database)
    if everyone:
        cohort = model.audit_many(programme)
        show(cohort, as_json, output)
        logger.info(
            "Audited: %d. Met in full: %d. Overdue: %d.",
            len(cohort),
            (cohort["status"] == "met").sum(),
            cohort["overdue"].sum(),
        )
        return
    own = model.programmes_of(learner)
    names: list[str | None] = [*own] if own and programme is None else [programme]
    results = [model.audit(name, learner, taken=taken or (), waived=waived or (), language=language) for name in names]
    if not own:
        note_new_learner(model, learner)
    if output is not None:
        frames = (one.to_frame().drop("planned").with_columns(programme=pl.lit(one.programme)) for one in results)
        show(pl.concat(frames), as_json, output)
    for result in results:
        if as_json and output is None:
            _print_json(_audit_record(result))
            continue
        if output is None:
            print_audit(result, model.catalogue)
        _log_status(result)


def _log_status(result: "Audit") -> None:
    due = f" It {'was' if result.overdue else 'is'} due on {result.due}." if result.due else ""
    logger.info("%s %s.%s", result.programme, "is overdue" if result.overdue else _STANDING[result.status], due)
    for note in result.notes:
        logger.warning("%s", note)


def plan(
    folder: options.ModelFolder,
    programme: options.Programmes = None,
    goal: Annotated[list[str] | None, typer.Option(metavar="ID...", help="Courses that the plan must include.")] = None,
    learner: options.Learner = None,
    taken: options.Taken = None,
    waived: options.Waived = None,
    interests: options.Interests = "",
    terms: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME...", help="The terms of a year, starting with the first to plan, as in Fall Spring."
        ),
    ] = None,
    credits_per_term: Annotated[
        float | None, typer.Option(metavar="N", help="The most credits in a term. By default, a full-time load.")
    ] = None,
    courses_per_term: Annotated[int | None, typer.Option(metavar="N", help="The most courses in a term.")] = None,
    pin: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=TERM...", help="Put a course in a given term, as in CS201=2. The first term is 1."),
    ] = None,
    exclude: options.Exclude = None,
    seconds: Annotated[
        float, typer.Option(metavar="N", help="Stop searching after this long, and give the best plan so far.")
    ] = 10,
    language: options.Language = None,
    as_json: options.Json = False,
    output: options.Output = None,
    database: options.Database = None,
) -> None:
    """Plan a degree or a set of goal courses, term by term. With --output plan.xlsx, it is a page to print."""
    from coursewise.cli.output import check_output, show
    from coursewise.model import load
    from coursewise.recommender.plans import read_pins

    check_output(output)
    pins, model = read_pins(pin or ()), load(folder, database)
    history: dict[str, Any] = {"taken": taken or (), "waived": waived or (), "interests": interests}
    pace: dict[str, Any] = {"terms": terms, "credits_per_term": credits_per_term, "courses_per_term": courses_per_term}
    wishes: dict[str, Any] = {"goals": goal or (), "pin": pins, "exclude": exclude or ()}
    result = model.plan(programme, learner, **history, **pace, **wishes, seconds=seconds, language=language)
    if not model.programmes_of(learner):
        note_new_learner(model, learner)
    if as_json and output is None:
        audits = list(map(_audit_record, result.audits))
        _print_json({"steps": list(map(asdict, result))} | vars(result) | {"audits": audits})
        return
    if output is None:
        print_plan(result)
    elif output.suffix.lower() == ".xlsx":
        from coursewise.cli.plan_workbook import write_plan

        write_plan(result, learner, language or model.catalogue.language, output)
        logger.info("Wrote the plan to %s.", output)
    else:
        show(result.to_frame(), as_json, output)
    for note in result.notes:
        logger.info("%s", note)
    for unmet in result.unmet:
        logger.warning("%s", unmet)


def print_plan(result: "Plan") -> None:
    from coursewise.cli.output import print_table

    if not result:
        logger.info("Nothing can be planned." if result.unmet else "Nothing is left to take.")
        return
    rows = result.to_frame().select(
        "term", "term_name", "course_id", "title", "credits", "reason", check_eligibility="conditions"
    )
    print_table(rows.select(column for column in rows if any(column.to_list())))


def print_audit(result: "Audit", catalogue: "Catalogue") -> None:
    import polars as pl

    from coursewise.cli.output import print_table
    from coursewise.data.wording import some_of

    def named(courses: Iterable[str]) -> list[str]:
        return [catalogue.labels[catalogue.rows[course]] for course in courses]

    rows = [
        {
            "requirement": one.requirement,
            "status": one.status.replace("_", " "),
            "done": f"{one.done:g} of {one.need:g} {one.unit}",
            "passed": ", ".join(named(one.passed)),
            "in progress": ", ".join(named(one.in_progress)),
            "courses that would count": some_of(named(one.options), _OPTIONS_PRINTED),
        }
        for one in result
    ]
    print_table(pl.DataFrame(rows))


def _audit_record(result: "Audit") -> dict[str, Any]:
    return vars(result) | {"requirements": list(map(asdict, result))}


def _print_json(record: dict[str, Any]) -> None:
    print(json.dumps(record, ensure_ascii=False, default=str))
