"""`coursewise recommend`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coursewise.cli import options
from coursewise.cli.console import note_new_learner
from coursewise.errors import InputError

if TYPE_CHECKING:
    from coursewise.model import Model

logger = logging.getLogger(__name__)

_NONE_RESERVED = "No place was reserved: no course that --reserve names is open and suitable, or the list is too short."


def recommend(
    folder: options.ModelFolder,
    learner: options.Learner = None,
    taken: options.Taken = None,
    waived: options.Waived = None,
    interests: options.Interests = "",
    after: Annotated[
        str | None, options.rule_option(metavar="COURSE", help="List only the courses that follow this one.")
    ] = None,
    learners: Annotated[
        Path | None,
        options.batch_option(metavar="FILE", help="Make a list for everyone in this file's learner_id column."),
    ] = None,
    everyone: Annotated[
        bool, options.batch_option("--all", help="Make a list for every learner in the fitted data.")
    ] = False,
    only: options.Only = None,
    exclude: options.Exclude = None,
    where: options.Where = None,
    boost: Annotated[
        list[str] | None,
        options.rule_option(
            metavar="WHAT=FACTOR", help="Multiply the scores of some courses, as in CS101=2 or level=advanced=0.5."
        ),
    ] = None,
    reserve: options.Reserve = None,
    diversity: Annotated[
        float, options.rule_option(metavar="N", help="From 0 to 1. A higher value spreads the list over more topics.")
    ] = 0,
    include_locked: Annotated[
        bool | None,
        options.rule_option(
            "--include-locked/--no-locked",
            help="List courses whose prerequisites are unmet. By default, only if they match the interests.",
            show_default=False,
        ),
    ] = None,
    any_level: Annotated[
        bool,
        options.rule_option(
            "--any-level",
            help="Do not move down courses that are too easy or too hard, or those such as Special Topics.",
        ),
    ] = False,
    other_versions: Annotated[
        bool, options.rule_option(help="Whether one place in ten may go to another version of a course taken.")
    ] = True,
    programme: options.Programmes = None,
    programme_only: Annotated[
        bool,
        options.rule_option(
            "--programme-only", help="List only courses that count toward an unmet requirement of the programme."
        ),
    ] = False,
    reasons: Annotated[
        bool,
        options.batch_option(
            "--reasons", help="Add the reason for each course. A single learner's list always has them."
        ),
    ] = False,
    attributes: Annotated[
        bool, options.batch_option("--attributes", help="Add the courses' attributes, such as teacher and price.")
    ] = False,
    course_url: options.CourseUrl = "",
    rotate: Annotated[
        int | None,
        options.batch_option(
            metavar="DAYS", help="Leave out courses sent in the last DAYS days, and log these lists as sent."
        ),
    ] = None,
    dry_run: Annotated[
        bool, options.batch_option("--dry-run", help="With --rotate: do not log the lists as sent.")
    ] = False,
    service_url: Annotated[
        str,
        options.batch_option(
            metavar="URL", help="With --rotate: the service's address, to add links that count clicks."
        ),
    ] = "",
    no_experiment: Annotated[
        bool, typer.Option("--no-experiment", help="Give the usual lists, whatever experiment is running.")
    ] = False,
    language: options.Language = None,
    k: options.K = 10,
    as_json: options.Json = False,
    output: options.Output = None,
    encoding: options.Encoding = None,
    cluster: options.Cluster = None,
    enrolments: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="With --cluster: rank the learners of this log, and not of the fitted one."
        ),
    ] = None,
    database: options.Database = None,
) -> None:
    """Recommend what to take next. With no learner, history or interests, print a starter list.

    \b
    coursewise recommend model --learner L7
    coursewise recommend model --taken "CS 101" "MATH 101" --interests robots
    coursewise recommend model --all --reasons --output lists.csv
    """
    from coursewise.cli.output import check_output, show, show_list
    from coursewise.model import load
    from coursewise.progress import stage
    from coursewise.recommender.described import described
    from coursewise.recommender.filters import boost_in, reserve_in

    if sum(map(bool, (learner is not None or taken or waived or after, learners, everyone))) > 1:
        raise InputError(
            "Ask for one learner (--learner, --taken, --waived, --after), --learners FILE or --all; not several."
        )
    if (rotate is not None or attributes or course_url) and (cluster is not None or not (learners or everyone)):
        raise InputError("--rotate, --attributes and --course-url go with --all or --learners, and without --cluster.")
    if rotate is None and (dry_run or service_url):
        raise InputError("--dry-run and --service-url go with --rotate. Without it, nothing is logged as sent.")
    if rotate is not None and not (output or as_json or dry_run):
        raise InputError("--rotate logs the lists as sent, so give --output or --json. To look first, add --dry-run.")
    if rotate is not None and no_experiment:
        raise InputError("Lists that are sent follow a running experiment, so --no-experiment cannot go with --rotate.")
    rules = options.filters_from(only, exclude, where, encoding)
    rules |= {"boost": boost_in(boost), "reserve": reserve_in(reserve)}
    rules |= {"diversity": diversity, "include_locked": include_locked}
    rules |= {"any_level": any_level, "other_versions": other_versions}
    rules |= {"programme": programme, "programme_only": programme_only}
    if cluster is not None or enrolments is not None:
        from coursewise.cluster import recommend_on_cluster

        if cluster is None or not everyone or reasons:
            raise InputError("--cluster goes with --all and without --reasons, and --enrolments with both.")
        parts = output if output is not None and not output.suffix else None
        check_output(None if parts else output)
        more: dict[str, Any] = {"interests": interests, "database": database, "no_experiment": no_experiment, **rules}
        ranked = recommend_on_cluster(cluster, folder, enrolments, parts, k, **more)
        if parts is None:
            show(ranked.collect(), as_json, output)
        return
    check_output(output)

    def loaded() -> "Model":
        model = load(folder, database)
        return model.without_experiment() if no_experiment else model

    if learners is None and not everyone:
        model = loaded()
        history: dict[str, Any] = {"taken": taken or (), "waived": waived or (), "after": after}
        results = model.recommend(learner, **history, interests=interests, k=k, language=language, **rules)
        show_list(results, as_json, output, learner_id=learner)
        note_new_learner(model, learner)
        if arm := model.arm_of(learner):
            logger.info("This learner is in the arm %r.", arm.name)
        if reserve and not any(one.reserved for one in results):
            logger.info(_NONE_RESERVED)
        if interests.strip() and results and all(one.evidence.kind != "interests" for one in results):
            logger.info("None of these courses matches the interests closely.")
        return
    from coursewise.ingest import read_ids

    ids = None if learners is None else read_ids(learners, "learner_id", encoding)
    asked: dict[str, Any] = {"interests": interests, "reasons": reasons, "language": language, **rules}
    if rotate is not None:
        from coursewise.batches import open_batch

        asked |= {"attributes": attributes, "course_url": course_url, "service_url": service_url}
        with open_batch(folder, ids, k, rotate_days=rotate, dry_run=dry_run, database=database, **asked) as rows:
            show(rows.drop("list_id", "tracked_url", strict=False) if dry_run else rows, as_json, output)
            sys.stdout.flush()  # lists that a closed pipe did not take were not sent
        return
    model = loaded()
    with stage("Ranking"):
        rows = model.recommend_many(ids, k, **asked)
    if ids is not None:
        model.roster.warn_of_new(model.roster.recipients(ids))
    elif rows.is_empty() and not model.summary.learners:
        logger.warning("This model was fitted without enrolments, so it has no learners. Use --taken or --interests.")
    show(described(rows, model.catalogue, attributes, course_url), as_json, output)
