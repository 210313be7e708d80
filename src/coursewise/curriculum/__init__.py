"""What may be taken, and when: firm rules and advisory links."""
