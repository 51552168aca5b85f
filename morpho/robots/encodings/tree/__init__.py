"""The tree encoding."""
