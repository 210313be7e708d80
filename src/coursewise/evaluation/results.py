"""What an evaluation found. Nothing here identifies a learner."""

from dataclasses import dataclass, field

from coursewise.metrics import Estimate

ENOUGH = 30  # with fewer learners or courses than this, an interval is too rough to name a winner

Scores = dict[str, Estimate]
Points = tuple[list[float], list[float]]


@dataclass(frozen=True)
class Standing:
    """The methods' scores on one measure, and their paired differences."""

    count: int  # of independent cases: learners or courses
    scores: Scores  # best first
    leads: dict[str, Scores]  # leads[a][b] is a's score less b's, case by case

    @property
    def best(self) -> str:
        return next(iter(self.scores))

    def beats(self, method: str, other: str) -> bool:
        return method != other and self.count >= ENOUGH and self.leads[method][other].low > 0

    @property
    def leaders(self) -> list[str]:
        """The best method, and those that cannot be told apart from it."""
        return [method for method in self.scores if not self.beats(self.best, method)]


@dataclass(frozen=True)
class Slice:
    name: str
    meaning: str
    standing: Standing


@dataclass(frozen=True)
class Chart:
    title: str
    x: str
    y: str
    lines: dict[str, Points]


@dataclass(frozen=True)
class Listed:
    title: str
    remark: str


@dataclass(frozen=True)
class Example:
    heading: str
    lists: dict[str, list[Listed]]


@dataclass(frozen=True)
class Fault:
    """Something that an adviser would strike out of a list."""

    name: str
    lists: int  # in which it could arise
    rates: Scores  # by method


@dataclass(frozen=True)
class Review:
    design: str  # whose lists were read, in a sentence
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class Comparison:
    """The methods side by side on one question."""

    question: str
    split: str
    design: str  # what was held out, in a sentence
    cases: str  # "learners" or "courses"
    baseline: str
    headline: str  # the measure that `standing` and `slices` are about
    standing: Standing
    measures: dict[str, Scores]  # by measure, then by method
    charts: tuple[Chart, ...]
    notes: tuple[str, ...]
    slices: tuple[Slice, ...] = ()
    examples: tuple[Example, ...] = ()
    signals: dict[str, dict[str, float]] = field(default_factory=dict)  # by method: each signal's share in its ranker
