"""Prerequisites, corequisites, exclusions and equivalent courses, read from what a catalogue says.

`names` and `codes` find the courses in a text, and `passage` masks them. `tokens`, `roles` and `exclusions` work out
what the remaining `wording` says. `grammar`, `groups` and `lists` join the courses into `logic`, with `evidence` from
other rules where a list is ambiguous. `parser` does all that for one text, and `catalogue` for every course.
"""

from coursewise.requirements.catalogue import Prerequisites, read_prerequisites
from coursewise.requirements.requirement import Requirement
from coursewise.requirements.sources import CORRECTION_COLUMNS, RULE_COLUMNS

__all__ = ["CORRECTION_COLUMNS", "RULE_COLUMNS", "Prerequisites", "Requirement", "read_prerequisites"]
