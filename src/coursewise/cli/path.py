"""`coursewise path`."""

import logging
from typing import Annotated

import typer

from coursewise.cli import options
from coursewise.cli.console import note_new_learner

logger = logging.getLogger(__name__)


def path(
    folder: options.ModelFolder,
    goals: Annotated[list[str], typer.Argument(metavar="GOAL...", help="The courses to reach.")],
    learner: options.Learner = None,
    taken: options.Taken = None,
    waived: options.Waived = None,
    interests: options.Interests = "",
    exclude: options.Exclude = None,
    language: options.Language = None,
    k: Annotated[int | None, options.output_option("-k", metavar="N", min=1, help="Show only this many steps.")] = None,
    as_json: options.Json = False,
    output: options.Output = None,
    database: options.Database = None,
) -> None:
    """Find the fewest courses that lead to a goal course. The courses of one stage can be taken together."""
    from coursewise.cli.output import show
    from coursewise.model import load

    model = load(folder, database)
    steps = model.path(
        goals,
        learner,
        taken=taken or (),
        waived=waived or (),
        exclude=exclude or (),
        interests=interests,
        language=language,
    )
    note_new_learner(model, learner)
    rows = steps.to_frame().rename({"conditions": "check_eligibility"})[:k]
    if not as_json and output is None:
        # In a table for people, the stages and the conditions already say what these columns do.
        rows = rows.select("stage", *(name for name in rows.columns if name not in ("stage", "needed_for", "waiver")))
        remarks = ("check_eligibility", "advisory", "corequisites", "alternatives")
        rows = rows.drop(name for name in remarks if not any(rows[name].to_list()))
    if steps or as_json or output:
        show(rows, as_json, output)
    if steps and steps.rests_on:
        logger.info("This path relies on courses already taken: %s.", ", ".join(steps.rests_on))
    for note in steps.notes:
        logger.warning("%s", note)
