"""The lowest layer: what an audit stores, the verdicts, and the words in which they are shown."""
