"""Phase 2: one executor trains the trials that the run cache lacks."""
