"""The live API and the web app.

The fitted model never changes while it serves. What happens afterwards (events, changed courses, erasures) goes to
the `store`, and `live` lays it over the model for each request. `refit` folds it in, and the `shelf` swaps the result.
"""
