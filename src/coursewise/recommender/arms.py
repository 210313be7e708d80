"""Experiments: which arm a learner is in, and the method and rules that make that arm's lists."""

import hashlib
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, cast
from weakref import WeakKeyDictionary

from coursewise.errors import InputError
from coursewise.recommender.catalogue import several
from coursewise.recommender.filters import by_attribute
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.questions import Criteria, Question, answer
from coursewise.recommender.rules import Rules

CURRENT, POPULAR, NOTHING = "current", "popular", "nothing"  # the methods that need no fit of their own

_usable: WeakKeyDictionary[Fitted, dict[str, dict[str, Any]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Arm:
    name: str
    share: float  # of the learners; an experiment's shares add up to 1
    method: str = CURRENT  # or "nothing", or any method of `fit`
    rules: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Experiment:
    name: str
    arms: tuple[Arm, ...]  # the first is the control
    smallest_lift: float  # that matters, as a share of the control's enrolments
    started: float  # in seconds since 1970
    stopped: float | None = None
    simulated: bool = False

    @cached_property
    def tag(self) -> str:
        """What the log calls it. Unlike its name, which is free again once it is deleted, this is never reused."""
        return f"{self.name}@{self.started:.3f}"

    def arm_of(self, learner: str, salt: str) -> Arm:
        """By a hash, so that it needs no look-up and is unrelated to the learner's arm in any other experiment."""
        hashed = hashlib.blake2b(f"{salt}\0{self.tag}\0{learner}".encode(), digest_size=6).digest()
        return self.arms[bisect_right(self._bounds, int.from_bytes(hashed) / 2**48)]

    def methods_beside(self, own: str) -> list[str]:
        """Those that must be fitted as well as the model's `own`."""
        return sorted({arm.method for arm in self.arms} - {CURRENT, POPULAR, NOTHING, own})

    @cached_property
    def _bounds(self) -> list[float]:
        return list(accumulate(arm.share for arm in self.arms[:-1]))


def fitted_for(arm: Arm | None, fitted: Fitted) -> Fitted:
    if arm is None:
        return fitted
    return fitted.popular if arm.method == POPULAR else fitted.others.get(arm.method, fitted)


def rules_for(arm: Arm | None, fitted: Fitted, asked: Rules) -> Rules:
    """The arm's rules replace the request's, except that filters, exclusions and boosts add up."""
    if arm and arm.method == NOTHING:
        return asked | {"only": ()}
    if arm is None or not arm.rules:
        return asked
    known = _usable.setdefault(fitted, {})
    if (key := repr(arm.rules)) not in known:
        known[key] = {name: _usable_part(fitted, name, rule) for name, rule in arm.rules.items()}
    own = known[key]
    combined = {
        "where": {**own.get("where", {}), **by_attribute(asked.get("where") or {})},
        "boost": {**own.get("boost", {}), **(asked.get("boost") or {})},
        "exclude": [*own.get("exclude", ()), *several(asked.get("exclude") or ())],
    }
    return cast(Rules, {**asked, **own, **combined})


def uncounted_lists(experiment: Experiment) -> str:
    """The warning for lists that follow the arms, and that nobody enters by."""
    empty = sum(arm.share for arm in experiment.arms if arm.method == NOTHING)
    none = f", and {empty:.0%} of learners get none" if empty else ""
    return (
        f"The experiment {experiment.name!r} is running, so each learner's list is that of their arm{none}. "
        "If learners will see these lists, have them counted: add --rotate 0, or call open_batch or Experiments.enter. "
        "For the usual lists, add --no-experiment, or call without_experiment."
    )


def check_rules(fitted: Fitted, rules: Mapping[str, Any]) -> None:
    """By making a list with them."""
    answer([Question(Criteria(fitted, cast(Rules, rules), k=1), fitted.learners.history(None), {})])


def _usable_part(fitted: Fitted, name: str, rule: Any) -> Any:
    """A later export may lack a course or an attribute that the rule names, and the arm must still get its lists."""

    def is_usable(part: object) -> bool:
        try:
            check_rules(fitted, {name: part})
        except InputError:
            return False
        return True

    if is_usable(rule):
        return rule
    if isinstance(rule, dict):
        return {key: value for key, value in rule.items() if is_usable({key: value})}
    return [course for course in rule if is_usable([course])]
