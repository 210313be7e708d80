"""Every experiment of the two papers that Coursewise implements. `python -m benchmarks.papers --help` says how."""
