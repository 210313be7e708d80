"""Free text against the catalogue: a search, or a learner's interests."""

from coursewise.data.arrays import Floats
from coursewise.explain.evidence import Evidence
from coursewise.explain.wording import Language
from coursewise.ranking.lookup import best_matches
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation, page_of, recommendations
from coursewise.recommender.rules import Rules, allowed_by, check_length, check_text


def search(
    fitted: Fitted, text: str, k: int, offset: int, language: Language | None, rules: Rules
) -> list[Recommendation]:
    matches = fitted.knowledge.search.match(fitted.knowledge.content.text, check_text(text))
    allowed, groups = allowed_by(fitted.catalogue, rules), fitted.catalogue.curriculum.groups
    lists = best_matches(matches, fitted.scorer.first_order, allowed, groups, check_length(k, offset))
    rows, scores = page_of(lists, offset)
    return recommendations(fitted.catalogue, rows, scores, [Evidence("search")] * len(rows), language)


def interest_in(fitted: Fitted, interests: str) -> Floats | None:
    """How well each course matches; None where none does."""
    if not interests.strip():
        return None
    matches = fitted.knowledge.search.match(fitted.knowledge.content.text, check_text(interests))
    return matches if matches.any() else None
