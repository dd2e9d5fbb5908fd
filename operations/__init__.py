"""Running Keepwell: metrics, health measures, staff tasks, nightly cleanup and re-embedding."""
