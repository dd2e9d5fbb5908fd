"""One driver for each system. Each runs in its system's own environment, so they share only the
standard library and `trial`."""
