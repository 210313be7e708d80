"""Reasons: one true sentence for each recommendation, with its evidence."""
