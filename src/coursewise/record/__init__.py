"""What users stored: the export, the settings and the journal. Fitted arrays are a cache of these."""
