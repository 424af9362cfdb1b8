"""What the reader sees: one HTML page, made from stored results."""
