"""How a claim is read and judged. Knows nothing of any particular text or model."""
