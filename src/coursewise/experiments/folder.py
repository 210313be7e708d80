"""`Experiments`: those of a model folder, for the library and the command."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from coursewise.errors import InputError
from coursewise.experiments.counting import sums_of
from coursewise.experiments.definition import USUAL_LIFT, Definition
from coursewise.experiments.results import Results, results_of
from coursewise.explain.wording import Language
from coursewise.model import Model, load
from coursewise.progress import stage
from coursewise.record.journal import Journal, open_journal
from coursewise.record.journal import experiments as stored
from coursewise.record.journal.entering import enter
from coursewise.record.model_store import ModelStore


class Experiments:
    """The experiments of a model folder. A service that runs on the folder follows each change at once.

    Args:
        folder: A saved model.
        database: As for `load`.
    """

    def __init__(self, folder: str | os.PathLike[str], database: str | None = None) -> None:
        self._folder, self._database, self._store = Path(folder), database, ModelStore(Path(folder))

    def names(self) -> list[str]:
        """The names of all the folder's experiments, the latest first."""
        with self._journal() as journal:
            return [one.name for one in stored.all_experiments(journal)]

    def start(self, name: str, arms: Iterable[Mapping[str, Any]], smallest_lift: float = USUAL_LIFT) -> None:
        """Split the learners among the arms. If an arm has a method that the model lacks, it is refitted first.

        Args:
            name: A name that no other experiment of the folder has.
            arms: The control first. Each may have a `name`, a `share`, a `method` and `rules`.
            smallest_lift: The smallest change in enrolments that matters; 0.1 is 10%.
        """
        try:
            definition = Definition.model_validate({"name": name, "arms": arms, "smallest_lift": smallest_lift})
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5]]
            raise InputError(f"The experiment cannot be started. {'; '.join(problems)}.") from None
        with self._journal() as journal:
            with journal.reading() as connection:
                stored.check_can_start(connection, name)
            experiment = definition.experiment_on(model := self._model())
            if lacking := model.roster.lacks_methods(experiment):
                with stage(f"Refitting, to add the method {' and '.join(lacking)}"):
                    self._store.refit(journal, experiment)
            stored.add_experiment(journal, replace(experiment, started=time.time()))

    def enter(self, learners: Iterable[str]) -> None:
        """Count these `learners` in the running experiment, if there is one. The service and batches do so themselves.

        It is for a program that shows lists from `load`. Call it before they can see them, and also for those whose
        lists are empty. It loads the model, so give many at once.
        """
        with self._journal() as journal:
            roster = self._model().roster
            enter(journal, roster, roster.recipients(learners))

    def stop(self, name: str | None = None) -> None:
        """Give everyone the usual lists again. The results stay. By default, `name` is the latest experiment's."""
        with self._journal() as journal:
            stored.stop_experiment(journal, name)

    def delete(self, name: str) -> None:
        """Forget the stopped experiment of this `name`, and who was in it."""
        with self._journal() as journal:
            stored.delete_experiment(journal, name)

    def results(self, name: str | None = None, language: Language = "en") -> Results:
        """What an experiment shows so far.

        Args:
            name: By default, the latest experiment's.
            language: The language of the sentences and the chart: "en" or "zh".
        """
        with self._journal() as journal:
            experiment = stored.find_experiment(stored.all_experiments(journal), name)
            needs_model = experiment.stopped is None and experiment.methods_beside("")
            is_served = not (needs_model and self._model().roster.lacks_methods(experiment))
            return results_of(experiment, sums_of(journal, experiment), is_served, language)

    def _model(self) -> Model:
        return load(self._folder, self._database)

    @contextmanager
    def _journal(self) -> Iterator[Journal]:
        with closing(open_journal(self._folder, self._database)) as journal:
            self._store.prepare(journal)  # a new export's enrolments count, though no service may be running
            yield journal
