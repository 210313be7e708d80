"""Find courses from what someone types."""
