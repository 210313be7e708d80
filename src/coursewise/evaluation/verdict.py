"""What a comparison shows, in plain words. It claims a difference only where the paired interval excludes zero."""

from collections.abc import Sequence

from coursewise.evaluation.results import ENOUGH, Comparison

_FINDS = {
    "Next course": "predicts what learners take next",
    "Labelled pairs": "tells taken from not taken",
    "Similar courses": "finds similar courses",
}


def verdict_of(comparison: Comparison) -> list[str]:
    """The conclusion, then the sentences that support and limit it."""
    standing, baseline, cases = comparison.standing, comparison.baseline, comparison.cases
    best, scores = standing.best, standing.scores
    if standing.count < ENOUGH:
        return [
            "There is too little data to tell the methods apart.",
            f"A verdict needs {ENOUGH} {cases} to test on, and this data has {standing.count}.",
        ]
    figures = f"Over {standing.count:,} {cases}, {best} has the highest {comparison.headline}, {scores[best].mean:.3f}"
    if best != baseline:
        lead = standing.leads[best][baseline]
        figures += f", against {scores[baseline].mean:.3f} for {baseline}"
        figures += f": a lead of {lead.mean:.3f} (95% interval {lead.low:.3f} to {lead.high:.3f})"
    wins = standing.beats(best, baseline)
    sentences = [
        f"{best} {_FINDS[comparison.question]} better than {baseline}."
        if wins
        else f"No method is clearly better than {baseline} on this data.",
        f"{figures}.",
    ]
    if len(standing.leaders) > 1:
        sentences.append(f"{_and(standing.leaders)} cannot be told apart.")
    elif len(scores) > 2:
        sentences.append("It is clearly ahead of every other method.")
    return sentences + (_weak_spots(comparison) if wins else [])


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
        (worse, f"{best} does worse than {baseline}"),
        (level, f"{best} is not clearly better than {baseline}"),
        (small, f"there are too few {comparison.cases} to say"),
    )
    return [f"For {_and(names)}, {finding}." for names, finding in findings if names]


def _and(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
