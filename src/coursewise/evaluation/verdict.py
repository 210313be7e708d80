"""What a comparison shows, in plain words. It claims a difference only where the paired interval excludes zero."""

from collections.abc import Sequence

from coursewise.evaluation.results import ENOUGH, Comparison, Standing
from coursewise.evaluation.slices import NEW_LEARNERS

_BASELINES = {"popular": "popularity alone", "chance": "chance"}
# For each question: the task, the measure that is easiest to picture, and how to say it.
_WORDS = {
    "Next course": (
        "predicts what learners take next",
        "Recall",
        "Its lists hold {} of what a learner went on to take",
    ),
    "Labelled pairs": ("tells taken from not taken", "Accuracy", "It is right about {} of the pairs"),
    "Similar courses": ("finds similar courses", "Precision", "Of the courses that it lists, {} are right"),
}


def verdict_of(comparison: Comparison) -> list[str]:
    """The conclusion, then the sentences that support and limit it."""
    standing, baseline, cases = comparison.standing, comparison.baseline, comparison.cases
    if standing.count < ENOUGH:
        return [
            "There is too little data to tell the methods apart.",
            f"A verdict needs {ENOUGH} {cases} to test on, and this data has {standing.count}.",
        ]
    best, rival = standing.best, _BASELINES[baseline]
    figures = f"Over {standing.count:,} {cases}, {best} has the highest {comparison.headline}"
    ranking = [f"{figures}, {standing.scores[best].mean:.3f}.", *_margin(standing), *_newcomers(comparison)]
    if not standing.beats(best, baseline):
        return [f"No method is clearly better than {rival} on this data.", *ranking]
    task, measure, wording = _WORDS[comparison.question]
    plain = next(scores for name, scores in comparison.measures.items() if name.startswith(measure))
    return [
        f"The {best} method {task} better than {rival}.",
        f"{wording.format(f'{plain[best].mean:.0%}')}, against {plain[baseline].mean:.0%} for {rival}.",
        *ranking,
        *_weak_spots(comparison),
    ]


def _margin(standing: Standing) -> list[str]:
    """How the best method stands to the rest; nothing when it is the only one."""
    if len(standing.leaders) > 1:
        return [f"It cannot be told apart from {_and(standing.leaders[1:])}."]
    if len(standing.scores) == 1:
        return []
    second = list(standing.scores)[1]
    lead = standing.leads[standing.best][second]
    return [f"It leads the next best, {second}, by {lead.mean:.3f} (95% interval {lead.low:.3f} to {lead.high:.3f})."]


def _newcomers(comparison: Comparison) -> list[str]:
    """A warning when most of the test says nothing about personal lists."""
    new = sum(part.standing.count for part in comparison.slices if part.name == NEW_LEARNERS)
    if 2 * new <= comparison.standing.count:
        return []
    warning = f"But {new / comparison.standing.count:.0%} of those learners had no history for a method to use"
    if new == comparison.standing.count:
        return [f"{warning}."]
    return [f'{warning}: to test personal lists, choose the split "last".']


def _weak_spots(comparison: Comparison) -> list[str]:
    """The slices on which the winner's lead does not hold."""
    best, baseline = comparison.standing.best, comparison.baseline
    worse, level, small = [], [], []
    for part in comparison.slices:
        if part.standing.count < ENOUGH:
            small.append(part.name.lower())
        elif part.standing.beats(baseline, best):
            worse.append(part.name.lower())
        elif not part.standing.beats(best, baseline):
            level.append(part.name.lower())
    findings = (
        (worse, f"{best} does worse than {_BASELINES[baseline]}"),
        (level, f"{best} is not clearly better than {_BASELINES[baseline]}"),
        (small, f"there are too few {comparison.cases} to say"),
    )
    return [f"For {_and(names)}, {finding}." for names, finding in findings if names]


def _and(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
