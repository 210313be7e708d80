"""Prerequisites as and/or logic, and groups of equivalent courses, read from what a catalogue says."""

from coursewise.data.prerequisites.catalogue import Prerequisites, read_prerequisites
from coursewise.data.prerequisites.requirement import Requirement

__all__ = ["Prerequisites", "Requirement", "read_prerequisites"]
