"""Choose the questions that a dataset can answer, and put each to every method."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from numbers import Integral
from typing import Any

from coursewise.data.dataset import Dataset
from coursewise.errors import InputError
from coursewise.evaluation.contenders import POPULAR, Contender, Served, check_methods, fit_contenders
from coursewise.evaluation.faults import MOST_LISTS, count_faults, made_up_learners
from coursewise.evaluation.holdout import Holdout, as_offered, hold_out
from coursewise.evaluation.lists import compare_lists
from coursewise.evaluation.pairs import compare_pairs
from coursewise.evaluation.results import Comparison, Review
from coursewise.evaluation.similar import compare_similar, judging_column, withhold
from coursewise.evaluation.summary import Evaluation
from coursewise.model import fit
from coursewise.progress import stage
from coursewise.settings import Settings, check_settings
from coursewise.text.fitting import fit_text

LONGEST_LIST = 100
TEXT_METHODS = ("tfidf", "content", "fusion", "word2vec", "fasttext", "lstm")


def evaluate(
    data: Dataset,
    methods: Iterable[str] | None = None,
    k: int = 10,
    split: str | None = None,
    seed: int | None = None,
    *,
    cut: date | None = None,
    against: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> Evaluation:
    """Fit each method to part of `data` and test it on the rest.

    Args:
        methods: By default linear and blend, always beside popular. For similar courses, tfidf and content.
        k: The length of the lists that are judged, up to 100.
        split: "time", "last" or "random". By default, the first of these that can test 30 learners.
        cut: Where the time split's test period starts, in UTC unless it has a zone.
        against: Test similar courses instead, by this attribute, which is kept from the methods. That happens by itself
            when there are no enrolments to hold out.
        seed, settings: As for `fit`.
    """
    if not isinstance(data, Dataset):
        raise InputError("evaluate takes what coursewise.read returns, as in evaluate(read(folder)).")
    if not isinstance(k, Integral) or not 1 <= k <= LONGEST_LIST:
        raise InputError(f"k must be from 1 to {LONGEST_LIST}, and a whole number, not {k!r}.")
    if against and (split or cut):
        raise InputError("A test against a column has no split or cut. Leave out one or the other.")
    # Ids that were numbered while reading the log give away held-out enrolments, and cannot always be recognised.
    names, chosen = check_methods(methods or ()), check_settings(settings, seed=seed, id_order=False)
    holdout = None if against else hold_out(data, split, cut=cut, seed=chosen.seed, liked_from=chosen.liked_from)
    comparisons: list[Comparison] = []
    if holdout is not None:
        contenders = fit_contenders([POPULAR, *(names or ["linear", "blend"])], holdout.train, chosen)
        comparisons += _on_learners(data, holdout, contenders, k, chosen)
        review = _review_learners(contenders, holdout, k, chosen.seed)
    else:
        if column := judging_column(data.courses, against, required=bool(names) or not _has_titles(data)):
            comparisons.append(_on_courses(data, column, names or ["tfidf", "content"], k, chosen))
        review = _review_catalogue(data, k, chosen)
    learners = data.enrolments["learner_id"].n_unique()
    return Evaluation(len(data.courses), learners, len(data.enrolments), k, chosen.seed, tuple(comparisons), review)


def _on_learners(
    data: Dataset, holdout: Holdout, contenders: Mapping[str, Contender], k: int, settings: Settings
) -> Iterator[Comparison]:
    vectors = fit_text(data.courses, "content", settings.text, settings.fusion, settings.seed).vectors
    yield compare_lists(contenders, holdout, k, vectors)
    if data.not_taken.is_empty():
        return
    # Labels of 0 have no date, so they can only be held out at random.
    labelled = hold_out(data, "random", seed=settings.seed, liked_from=settings.liked_from)
    if labelled is not None and len(labelled.unwanted):
        if holdout.split != "random":
            contenders = fit_contenders(list(contenders), labelled.train, settings)
        yield compare_pairs(contenders, labelled)


def _on_courses(data: Dataset, column: str, methods: list[str], k: int, settings: Settings) -> Comparison:
    if others := [name for name in methods if name not in TEXT_METHODS]:
        raise InputError(
            f"This is a test of similar courses, which {others[0]} has no way of its own to find. "
            f"Choose from {', '.join(TEXT_METHODS)}."
        )
    contenders = fit_contenders(methods, withhold(data, column), settings)
    return compare_similar(contenders, data.courses, column, k, settings.seed)


def _review_learners(contenders: Mapping[str, Contender], holdout: Holdout, k: int, seed: int) -> Review:
    models = {name: one.model for name, one in contenders.items() if isinstance(one, Served)}
    known = models[POPULAR].fitted.learners
    histories = known.histories.select(known.rows_of(holdout.wanted["learner_id"].unique(maintain_order=True)))
    design = f"The lists of {min(len(histories), MOST_LISTS):,} tested learners."
    return Review(design, count_faults(models, histories, k, seed))


def _review_catalogue(data: Dataset, k: int, settings: Settings) -> Review:
    with stage("Reading the lists"):
        model = fit(Dataset(as_offered(data.courses), triples=data.triples), "content", settings=settings)
        histories = made_up_learners(model.catalogue, settings.seed)
        design = f"Lists from the catalogue alone, for {len(histories):,} made-up learners who each took one course."
        return Review(design, count_faults({"content": model}, histories, k, settings.seed))


def _has_titles(data: Dataset) -> bool:
    return bool((data.courses["title"] != data.courses["course_id"]).any())
