"""Phase 4: gather the verdicts, store them and summarise them."""
