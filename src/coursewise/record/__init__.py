"""What users stored: the last export, its settings, and the journal of events, course changes and erasures.

Fitted arrays are a cache of that record. A refit changes neither the export nor the journal, so an event or a change
can always be undone; only an erasure deletes from them. The library, the command and the service all answer from it.
"""
