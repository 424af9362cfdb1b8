"""The ledger of a document, and the one comparison of a text with it."""
