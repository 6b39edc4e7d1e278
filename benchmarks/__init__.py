"""Measurements. Run one from the project's folder: `python -m benchmarks.NAME --help`."""
