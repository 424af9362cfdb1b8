"""Training each run once: its identity, the cache, and the work shared among processes."""
