"""The ledger of a document, and how a text is held against it."""
