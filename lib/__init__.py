"""The mathematics and the models. Knows nothing of pytest or of any text."""
