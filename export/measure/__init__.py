"""Scores, studies of misses and benchmarks."""
