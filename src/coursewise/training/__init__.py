"""Fitting: from the checked tables to a model."""
