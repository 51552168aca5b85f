"""One module for each built-in task."""
