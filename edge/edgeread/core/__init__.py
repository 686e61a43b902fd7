"""What every stage builds on: arrays, line geometry, models, threads and child processes."""
