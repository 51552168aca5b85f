"""Marks: short digests by which a run tells whether a user's code is still the same."""
