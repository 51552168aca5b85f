"""One module for each built-in search algorithm."""
