"""Phase 1: find the suite, collect its claims and list the trials that they need."""
