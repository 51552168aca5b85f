"""One module for each built-in encoding."""
