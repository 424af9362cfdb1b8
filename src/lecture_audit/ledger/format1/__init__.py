"""Opening ledgers of format 1, which release 0.1.0 wrote.

Their fingerprints are of sentences as that release read them. So its reader is kept here, faults and
all, to find those sentences again. It must never change, and nothing else may use it.
"""
