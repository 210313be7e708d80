"""Signals score courses from histories alone, so a new learner or a fresh enrolment needs no refit."""
