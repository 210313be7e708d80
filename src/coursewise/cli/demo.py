"""`coursewise demo`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from coursewise.cli.experiment import print_results
from coursewise.cli.serve import LOOPBACK, USUAL_PORT, Host, Port, Public

if TYPE_CHECKING:
    from coursewise.model import Model


def demo(
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save the sample's model here.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Open the web app on the sample.")] = False,
    experiment: Annotated[
        bool, typer.Option("--experiment", help="Show the results of a simulated experiment.")
    ] = False,
    port: Port = USUAL_PORT,
    host: Host = LOOPBACK,
    public: Public = False,
) -> None:
    """See what Coursewise does, on a bundled synthetic sample."""
    from coursewise.compiling import compiling_ahead

    os.environ.pop("COURSEWISE_DATABASE", None)  # the sample must neither read a real database nor write to it
    with compiling_ahead():  # on a first run it starts before the slow imports, and goes on after the fit
        from coursewise.model import fit
        from coursewise.sample import sample_data

        fitted = fit(sample_data())
        if model is not None:
            fitted.save(model)
        if not (serve or experiment):
            _show(fitted)
            return
    with TemporaryDirectory() as temporary:
        if model is None:
            fitted.save(model := Path(temporary))
        if experiment:
            from coursewise.experiments.simulation import simulate_experiment

            print_results(simulate_experiment(model, fitted.catalogue.ids))
        if serve:
            _serve(model, host, port, public)


def _serve(folder: Path, host: str, port: int, public: bool) -> None:
    from coursewise.service.config import Config
    from coursewise.service.server import run

    run(Config(folder=folder, public=public), host, port, browse=sys.stdout.isatty())


def _show(fitted: "Model") -> None:
    from coursewise.cli.output import print_table, show_list
    from coursewise.cli.programmes import print_plan

    summary = fitted.summary
    print(f"A synthetic sample: {summary.courses} courses and {summary.learners:,} simulated learners.")
    learner, taken, interests, course, goal = "L7", ["CS 101", "MATH 101"], "机器学习", "CS 101", "AI 420"
    programme = "Computer Science"
    history = ", ".join(fitted.history(learner))
    for heading, results in (
        (f"Next for learner {learner}, whose record has {history}:", fitted.recommend(learner, k=5)),
        (f"Next for someone new who took {' and '.join(taken)}:", fitted.recommend(taken=taken, k=5)),
        (f"For an interest in {interests}:", fitted.recommend(interests=interests, k=3, language="zh")),
        (f"Similar to {course}:", fitted.similar(course, k=3)),
    ):
        print(f"\n{heading}")
        show_list(results, as_json=False, output=None)
    print(f"\nThe way to {goal} after {' and '.join(taken)}:")
    print_table(fitted.path(goal, taken=taken).to_frame().select("stage", "course_id", "title"))
    print(f"\nA plan for {programme} after them, three courses a term, with an interest in computer vision:")
    print_plan(fitted.plan(programme, taken=taken, interests="computer vision", courses_per_term=3))
