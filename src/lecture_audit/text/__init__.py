"""From the bytes of a document to its sentences and numerals. Nothing here knows of a ledger.

A text passes through `files`, `markdown` (with our rules in `paragraphs`, `directives` and `inline`),
`hiding`, `blocks`, `prose` and `sentences`. `fingerprints` hashes a sentence's wording. `numerals` reads its
numbers, by the spellings in `values`, the tables in `surroundings` and the words of comparison in `senses`.
"""
