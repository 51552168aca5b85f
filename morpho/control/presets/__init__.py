"""Classic recipes, as settings files that users can copy."""
