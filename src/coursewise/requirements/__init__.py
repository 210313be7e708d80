"""Prerequisites as and/or logic, and groups of equivalent courses, read from what a catalogue says."""

from coursewise.requirements.catalogue import RULE_COLUMNS, Prerequisites, read_prerequisites
from coursewise.requirements.requirement import Requirement

__all__ = ["RULE_COLUMNS", "Prerequisites", "Requirement", "read_prerequisites"]
