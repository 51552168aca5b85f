"""Marks are short hashes of a user's functions, by which a run notices that the code has changed."""
