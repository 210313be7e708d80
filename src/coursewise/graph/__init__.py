"""The knowledge graph of a catalogue."""
