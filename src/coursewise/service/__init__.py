"""The live API and the web app.

The fitted model never changes while it serves. What happens afterwards (events, changed courses, erasures) goes to
the record's journal, and `live` lays it over the model for each request. The `scheduler` runs refits.
"""
