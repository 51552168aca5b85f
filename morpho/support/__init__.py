"""Helpers that any layer may use. They know nothing of robots or of searches."""
