"""From the bytes of a document to its sentences and numerals. Nothing here knows of a ledger."""
