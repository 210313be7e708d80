"""Lists and probabilities for many of a record's learners at once."""

import logging
from typing import Unpack

import polars as pl
import polars.selectors as cs

from coursewise.explain.wording import Language
from coursewise.ranking.pipeline import score_pairs
from coursewise.recommender import lists
from coursewise.recommender.arms import Arm, rules_for
from coursewise.recommender.learners import rows_among
from coursewise.recommender.rules import Rules, reusable
from coursewise.record.roster import Roster

logger = logging.getLogger(__name__)


def recommend_many(
    roster: Roster,
    ids: pl.Series,
    k: int,
    *,
    interests: str = "",
    reasons: bool = False,
    sent: pl.DataFrame | None = None,
    language: Language | None = None,
    **rules: Unpack[Rules],
) -> pl.DataFrame:
    """Each learner's list, from the method and rules of their arm if an experiment is running."""

    def in_arm(arm: Arm | None, some: pl.Series) -> pl.DataFrame:
        own, ruled = roster.in_arm(arm), rules_for(arm, roster.fitted, rules)
        enrolled = list(map(roster.programmes_of, some)) if roster.fitted.learners.due_dates else [{}] * len(some)
        histories, exposure = own.histories(some), roster.record.journal.exposure
        return lists.recommend_many(
            own.fitted, some, histories, enrolled, interests, k, reasons, language, ruled, exposure, sent
        )

    if roster.experiment is None:
        return in_arm(None, ids)
    rules = reusable(rules)
    if rules.get("programme_only") and not rules.get("programme") and any(has := [*map(roster.programmes_of, ids)]):
        ids = ids.filter(list(map(bool, has)))  # the others get no list, and an arm of only them must not be refused
    # Arms with none of these learners are asked too, so that the columns do not depend on who is in the batch.
    members: dict[Arm | None, list[str]] = {arm: [] for arm in roster.experiment.arms}
    for learner in ids:
        members.setdefault(roster.arm_of(learner), []).append(learner)
    parts = [in_arm(arm, pl.Series(ids.name, some, pl.String)) for arm, some in members.items()]
    rows = pl.concat(parts, how="diagonal").with_columns(cs.string().fill_null(""))  # an arm may reserve places
    return ids.to_frame().join(rows, on="learner_id", maintain_order="left_right")


def predict(roster: Roster, pairs: pl.DataFrame) -> pl.DataFrame:
    roster.require_learners()
    fitted, (ids, histories) = roster.fitted, roster.everyone
    rows = rows_among(ids, pairs["learner_id"]), fitted.catalogue.rows_of(pairs["course_id"].to_list())
    if not fitted.calibration.from_labels:
        logger.warning("The fit had no validation labels, so probabilities assume one sampled negative a positive.")
    return pairs.with_columns(probability=fitted.calibration.probability(score_pairs(fitted.scorer, histories, *rows)))
