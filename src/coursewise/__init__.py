"""Coursewise: what to take next and why, similar courses, and paths through prerequisites."""
