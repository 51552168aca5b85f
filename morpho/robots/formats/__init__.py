"""Robots as TOML."""
