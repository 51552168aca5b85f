"""One folder for each built-in engine."""
